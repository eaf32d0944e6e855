# Keeps a master running while the operator moves its role to a replica, for up to 20 seconds.
. /redis/data.sh
is_needed() {
  info=$(ask_info)
  echo "$info" | grep -Eq '^(connected_slaves:[1-9]|NOAUTH)' && return
  # A master that has stepped down follows itself until it has a successor. Unlike a new pod, it has had replicas.
  echo "$info" | grep -q '^master_host:127.0.0.1$' && echo "$info" | grep -Eq '^sync_(full|partial_ok):[1-9]'
}
# Half of the grace period is left for saving.
tries=$((${1:-30} / 2))
[ "$tries" -le 20 ] || tries=20
while is_needed && [ "$tries" -gt 0 ]; do
  tries=$((tries - 1))
  sleep 1
done
note_aof "$info"
if [ -f /redis-shutdown/shutdown.sh ]; then
  REDIS_PASSWORD=$(cat /redis/password) exec sh /redis-shutdown/shutdown.sh
fi
