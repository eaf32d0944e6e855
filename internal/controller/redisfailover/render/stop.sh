# Keeps a master running while the operator moves its role to a replica, for up to 20 seconds.
has_replicas() {
  echo 'INFO replication' | cat /redis/login - | redis-cli -p "$REDIS_PORT" 2>&1 | grep -Eq '^(connected_slaves:[1-9]|NOAUTH)'
}
# Half of the grace period is left for saving.
tries=$((${1:-30} / 2))
[ "$tries" -le 20 ] || tries=20
while [ "$tries" -gt 0 ] && has_replicas; do
  tries=$((tries - 1))
  sleep 1
done
if [ -f /redis-shutdown/shutdown.sh ]; then
  REDIS_PASSWORD=$(cat /redis/password) exec sh /redis-shutdown/shutdown.sh
fi
