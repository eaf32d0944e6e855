package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// SentinelCommands are the commands that Sentinel sends in a failover, and whose names it must be told.
var SentinelCommands = []string{"CONFIG", "SLAVEOF", "CLIENT", "MULTI", "EXEC"}

// generated are the commands that Redis itself sends to replicas, or writes to the append-only file, under their usual
// names. For example, it turns an expiry into DEL, and wraps the writes of a script in MULTI and EXEC.
var generated = strings.Fields(`MULTI EXEC SELECT PSYNC REPLCONF DEL UNLINK PEXPIREAT PERSIST SET
	HSET HMSET HSETEX HDEL HPEXPIREAT HPERSIST LPOP RPOP RPUSH LMOVE RPOPLPUSH SADD SREM ZADD ZPOPMIN ZPOPMAX
	XADD XCLAIM XGROUP XSETID XACK`)

// generatedIfUsed are like those, but only once a client has used them. So they can be disabled.
var generatedIfUsed = []string{"EVAL", "SCRIPT", "FUNCTION"}

// writes are the other commands that can reach a replica, which happens under the name that the client used.
var writes = strings.Fields(`APPEND ARDEL ARDELRANGE ARINSERT ARMSET ARRING ARSEEK ARSET BITFIELD BITOP BLMOVE BLMPOP BLPOP BRPOP
	BRPOPLPUSH BZMPOP BZPOPMAX BZPOPMIN COPY DECR DECRBY DELEX DELIFEQ EVALSHA EXPIRE EXPIREAT FLUSHALL FLUSHDB GEOADD GEORADIUS
	GEORADIUSBYMEMBER GEOSEARCHSTORE GETDEL GETEX GETSET HEXPIRE HEXPIREAT HGETDEL HGETEX HINCRBY HINCRBYFLOAT HPEXPIRE HSETNX
	INCR INCRBY INCRBYFLOAT INCREX LINSERT LMPOP LPUSH LPUSHX LREM LSET LTRIM MIGRATE MOVE MSET MSETEX MSETNX PEXPIRE PFADD
	PFCOUNT PFDEBUG PFMERGE PSETEX RENAME RENAMENX RESTORE RESTORE-ASKING RPUSHX SDIFFSTORE SETBIT SETEX SETNX SETRANGE SINTERSTORE
	SMOVE SORT SPOP SUNIONSTORE SWAPDB TRIMSLOTS VADD VREM VSETATTR XACKDEL XAUTOCLAIM XCFGSET XDEL XDELEX XIDMPRECORD XNACK
	XREADGROUP XTRIM ZDIFFSTORE ZINCRBY ZINTERSTORE ZMPOP ZRANGESTORE ZREM ZREMRANGEBYLEX ZREMRANGEBYRANK ZREMRANGEBYSCORE ZUNIONSTORE`)

// replicated reports whether a command can reach a replica. A name with a dot is a module's, and may be a write.
func replicated(command string) bool {
	return slices.Contains(slices.Concat(generated, generatedIfUsed, writes), command) || strings.Contains(command, ".")
}

// RenamesOf maps commands, in upper case, to the names that a pod or its template gives them. A disabled one has an empty name.
func RenamesOf(pod metav1.Object) map[string]string {
	return renamesIn(pod.GetAnnotations()[podConfigAnnotation])
}

func renamesIn(config string) map[string]string {
	renames := map[string]string{}
	for _, line := range parseFile(config) {
		if line.Name == "rename-command" && len(line.Args) == 2 {
			renames[strings.ToUpper(line.Args[0])] = line.Args[1]
		}
	}
	return renames
}

// guardRenames refuses the renames with which Redis would not start, or would lose writes.
func (g *Group) guardRenames(running Running) error {
	seen := map[string]bool{}
	for i, rename := range g.Spec.Redis.CustomCommandRenames {
		for _, name := range []string{rename.From, rename.To} {
			if name = strings.ToLower(name); seen[name] {
				return fmt.Errorf("spec.redis.customCommandRenames[%d] uses a name a second time, so Redis would not start: use each once", i)
			}
			seen[name] = name != ""
		}
	}

	var errs []error
	wanted := renamesIn(g.podConfig())
	for _, command := range slices.Sorted(maps.Keys(labels.Merge(wanted, running.renames))) {
		to, renamed := wanted[command]
		was, wasRenamed := running.renames[command]
		unchanged := renamed == wasRenamed && to == was
		var why string
		switch {
		case !renamed && (was == "" || slices.Contains(SentinelCommands, command)):
			// The old pods send this command to the new ones under its usual name, or not at all.
		case renamed && slices.Contains(generated, command), to != "" && slices.Contains(generatedIfUsed, command):
			why = "is sent to replicas and to the append-only file under its usual name, so they would lose writes: remove the item"
		case !unchanged && running.renames != nil && replicated(command):
			why = "cannot change its name in a running group, since replicas would drop it during the rollout: " +
				"undo the change, or delete the object with keepAfterDeletion and create it again"
		case slices.Contains(SentinelCommands, command) && strings.ContainsAny(to, `"'`):
			why = "has a quote in its new name, with which a Sentinel cannot restart: choose another name"
		}
		if message := command + " in spec.redis.customCommandRenames " + why; why != "" && unchanged {
			g.Risks = append(g.Risks, message)
		} else if why != "" {
			errs = append(errs, errors.New(message))
		}
	}
	return errors.Join(errs...)
}
