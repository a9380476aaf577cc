#!/usr/bin/env bash
# Runs a cell's script ("$@" is its command) in a process group of its own, and writes its
# exit status to stderr. The group is killed when stdin closes: at an interrupt, or when the kernel
# dies. This shell stays while background children do, which keeps their output pipe open.
exec 3>&2 2>/dev/null
set -m
"$@" </dev/null 2>&1 3>&- &
group=$!
set +m
{
  trap '' TERM
  read -r _
  kill -KILL -- "-$group"
} <&0 >/dev/null 3>&- &
watcher=$!
wait "$group"
echo $? >&3
while kill -0 -- "-$group"; do
  sleep 1
done
kill -KILL "$watcher"
