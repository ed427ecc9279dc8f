# Starts rolegen's guard with the first Python that works, and prints its reply. A hook goes to the project's root,
# sets $client and $mode, and then reads this file. Each line ends in a comment, so that CRLF line ends do no harm.
# shellcheck shell=sh disable=SC2154
unset GIT_DIR GIT_CONFIG_PARAMETERS GIT_PREFIX
cause="no Python 3.9 or later is on PATH. Install one"
for python in python3 python py python3.14 python3.13 python3.12 python3.11 python3.10 python3.9; do
  command -v "$python" >/dev/null || continue
  if reply=$("$python" -IS .rolegen/guard/run.py "$client" "$flag") && [ -n "$reply" ]; then
    printf '%s\n' "$reply"
    exit 0
  fi
  # If this Python works, the fault is in the guard. Otherwise it is too old, or a placeholder as on Windows.
  "$python" -IS -c 'import sys; sys.exit(42 if sys.version_info >= (3, 9) else 1)' </dev/null >/dev/null 2>&1
  if [ $? = 42 ]; then
    cause="its files are damaged. To restore them, run: git checkout -- .rolegen/guard .rolegen/zones.json"
    break
  fi
done
effect="this run was not checked"
[ "$mode" = block ] && effect="edits are blocked"
message="rolegen: the guard could not run, so $effect: $cause. Or remove the hooks that name .rolegen from the client settings."
case $client-$mode in
  REPLIES
  *) echo '{}' ;;
esac
exit 0
