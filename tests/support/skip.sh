#!/bin/sh
# Meson reports status 77 as a skip.
echo "skipped: this needs a program or a package that is not installed"
exit 77
