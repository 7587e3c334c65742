#!/bin/sh
# Usage: table.sh TYPE TABLE HEADER DIR. Lists each `const TYPE name = {` under DIR in one table.
set -eu
names=$(grep -rhoP "^const $1 \K\w+(?= = )" "$4" | sort)
echo "#include \"$3\""
for name in $names; do echo "extern const $1 $name;"; done
echo "const $1 *const $2[] = {"
for name in $names; do echo "&$name,"; done
echo "NULL};"
