#!/usr/bin/env bash
# Grades one source as an instructor's own script would: baseline.sh loop|oj|check50 CASES SOURCE
# Like the grader, the loop stops a group at its first failure.
set -uo pipefail
tool=$1 cases=$(realpath "$2") source=$(realpath "$3")
work=$(mktemp -d) number=0
trap 'rm -rf "$work"' EXIT

case $source in
  *.cpp) g++ -O2 -std=c++17 -o "$work/program" "$source" && run=("$work/program") ;;
  *.java) javac -d "$work" "$source" && run=(java -cp "$work" Main) ;;
  *.py) run=(python3 "$source") ;;
esac || exit 1

case $tool in
  loop)
    for group in "$cases"/*/; do
      for input in "$group"*.in; do
        timeout 1 "${run[@]}" <"$input" 2>/dev/null | diff -q - "${input%.in}.ans" >/dev/null || break
      done
    done
    ;;
  oj) oj test -c "${run[*]}" -d "$cases.flat" -t 1 >/dev/null 2>&1 || exit 1 ;;
  check50)
    mkdir "$work/checks" "$work/student" && cp "$source" "$work/student" && cd "$work/student" || exit 1
    {
      printf 'check50:\n  checks:\n'
      for input in "$cases".flat/*.in; do
        printf '    "%s":\n      - run: %s\n        exit: 0\n' "case $((++number))" "${run[*]} <$input | diff -q - ${input%.in}.out"
      done
    } >../checks/.cs50.yml
    [ "$(check50 --dev ../checks -o json | grep -c '"passed": true')" = "$number" ] || exit 1
    ;;
esac
