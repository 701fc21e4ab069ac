#!/usr/bin/env bash
# Grades one source as an instructor's own script would: baseline.sh diff|oj CASES SOURCE
# Like the grader, it stops a group at its first failure.
set -uo pipefail
tool=$1 source=$3
part=$(basename "$source" .cpp)
cases=$2/$part program=${source%.cpp}.$tool
limit=$([ "$part" = part1 ] && echo 5 || echo 1)

g++ -O2 -std=c++14 -o "$program" "$source" || exit 1
if [ "$tool" = oj ]; then
  oj test -c "$program" -d "$cases.flat" -t "$limit" >/dev/null 2>&1
  exit
fi
for group in "$cases"/*/; do
  for input in "$group"*.in; do
    timeout "$limit" "$program" <"$input" 2>/dev/null | diff -q - "${input%.in}.ans" >/dev/null || break
  done
done
exit 0
