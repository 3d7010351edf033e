#!/bin/bash
# ci.sh KNOWN [key=value ...]
#
# Fails only on a finding that is not among the folders in KNOWN. To accept a finding, copy its folder there.
set -eu
shopt -s nullglob
known=
for finding in "$1"/*/; do known+="\"$finding\", "; done
shift
exec "${ISOMER:-isomer}" fuzz fuzz.root=isomer-ci fuzz.time=5m cmp.bug_presence=crash "filter.known=[$known]" "$@"
