# Succeeds if this Redis is the master, or holds a recent copy of the master's data.
. /redis/data.sh
info=$(ask_info)
note_aof "$info"
case $info in
  *role:master* | *master_link_status:up*) exit 0 ;;
  # The operator has changed the password, and the kubelet has yet to update the file.
  *NOAUTH*) exit 0 ;;
  *master_host:127.0.0.1* | *master_sync_in_progress:1*) exit 1 ;;
esac
# A replica stays ready during a failover, so that it serves as soon as it is promoted.
echo "$info" | grep -Eq '^master_link_down_since_seconds:[0-9]{1,2}$'
