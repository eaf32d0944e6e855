# Describes Redis and its files in /data, for the other scripts.
{ read -r appendonly; read -r snapshot; read -r aof; read -r aof_folder; } </redis/persistence
snapshot=/data/$snapshot
# This file is newer than an append-only file that Redis has stopped writing.
stale_mark=/data/.append-only-file-is-stale

ask_info() { echo INFO | cat /redis/login - | redis-cli -p "$REDIS_PORT" 2>&1 | tr -d '\r'; }

# Before Redis 7 there is one append-only file, which is empty until it is first complete. Later there is a folder of them.
has_aof() { [ -s "/data/$aof" ] || [ -s "/data/$aof_folder/$aof.manifest" ]; }

aof_is_newer_than() {
  for file in "/data/$aof" "/data/$aof_folder/$aof".*; do
    [ -s "$file" ] && [ "$file" -nt "$1" ] && return 0
  done
  return 1
}

aof_is_stale() { [ -f "$stale_mark" ] && ! aof_is_newer_than "$stale_mark"; }

# note_aof takes the reply to INFO. Redis leaves its append-only file behind when it is told to stop writing it.
note_aof() {
  case $1 in
    *aof_enabled:0*) ! has_aof || aof_is_stale || touch "$stale_mark" ;;
    *aof_enabled:1*aof_rewrite_in_progress:0*aof_rewrite_scheduled:0*) [ ! -f "$stale_mark" ] || rm "$stale_mark" ;;
  esac
}
