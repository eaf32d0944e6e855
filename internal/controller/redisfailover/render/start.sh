# Writes the settings that are known only as the container starts, and then runs its command.
. /redis/data.sh

# Redis reads either its append-only file or its snapshot, by one setting, and starts empty if that file is missing.
# So it is told to read the one that has the data. The operator then gives it the setting of the spec.
if ! has_aof; then
  [ ! -f "$snapshot" ] || appendonly=no
elif [ -f "$snapshot" ] && aof_is_newer_than "$snapshot"; then
  appendonly=yes
elif aof_is_stale; then
  appendonly=no
elif [ ! -f "$snapshot" ]; then
  appendonly=yes
fi

{
  echo "appendonly $appendonly"
  [ -z "$SETTLE_POD_IP" ] || echo "slave-announce-ip $SETTLE_POD_IP"
} >/redis-start/start.conf || exit
exec "$@"
