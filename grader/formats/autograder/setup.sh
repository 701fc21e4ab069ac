#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail
source_folder=$(dirname "$0")
[ -f "$source_folder/grader" ] || source_folder=/autograder/source

packages=(@PACKAGES@)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  # If this fails, the tools may be there by other means; the last line finds out.
  { apt-get update && apt-get install -y "${packages[@]}"; } || true
fi
chmod +x "$source_folder/grader"
# This fails the build if the grader cannot run on the chosen base image, or lacks a compiler.
"$source_folder/grader" doctor "$source_folder/assignment"
