#!/bin/sh
# Usage: embed.sh FILE... Prints the C source of the table that core/resource.h declares.
set -eu

echo '#include "core/resource.h"'
echo 'const Resource resource_table[] = {'
for file in "$@"; do
    printf '{"%s", ""\n' "$file"
    od -An -v -to1 -w64 "$file" | sed 's/ /\\/g; s/.*/"&"/'
    echo '},'
done
echo '{NULL, NULL}};'
