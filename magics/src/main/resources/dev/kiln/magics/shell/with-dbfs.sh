#!/usr/bin/env bash
# Runs a command with a real /dbfs. This shell is root in a mount namespace of its own, so nothing
# that it mounts is seen outside. Arguments: the DBFS folder, an empty folder, and the command.
set -euo pipefail
dbfs=$1 root=$2 folder=$(pwd -P)
shift 2
own_path=$PATH
PATH=$PATH:/usr/sbin:/sbin

if [ -d /dbfs ] && [ ! -L /dbfs ]; then
  mount --rbind "$dbfs" /dbfs
else
  # A mount needs a folder to stand on, and the real root is not ours to add one to. So the
  # command gets a root that has everything of the real one, and /dbfs too.
  mount -t tmpfs -o mode=755 kiln "$root"
  # Or the copy of the folder that holds it would hold the whole new root again.
  mount --make-unbindable "$root"
  cd "$root"
  shopt -s dotglob
  folders=() others=()
  for entry in /*; do
    if [ "$entry" = /dbfs ]; then
      continue
    elif [ -L "$entry" ]; then
      others+=("$entry")
    elif [ -d "$entry" ]; then
      folders+=("${entry#/}")
    else
      : >".$entry"
      mount --bind "$entry" ".$entry"
    fi
  done
  mkdir -- dbfs "${folders[@]}"
  [ ${#others[@]} -eq 0 ] || cp -P -- "${others[@]}" .
  for name in "${folders[@]}"; do
    mount --no-canonicalize --rbind "/$name" "$root/$name"
  done
  mount --rbind "$dbfs" dbfs
  pivot_root . .
  umount --lazy --no-canonicalize .
  # What a script wrote at the top would otherwise vanish with it.
  mount -o remount,bind,ro /
  cd "$folder"
fi
unset OLDPWD
PATH=$own_path
exec "$@"
