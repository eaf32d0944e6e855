package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// Running is what a group's children have been given so far. Some settings are safe in a new group but not as a change,
// and an unsafe one that is in force already stays so, with a warning. The zero value is for a new group.
type Running struct {
	// config is nil if there is no ConfigMap, and renames if there is no StatefulSet.
	config  Config
	renames map[string]string
}

// ReadRunning reads the ConfigMap and the StatefulSet of the Redis pods. Each is nil if it does not exist.
func ReadRunning(configMap *corev1.ConfigMap, set *appsv1.StatefulSet) Running {
	var r Running
	if configMap != nil {
		r.config = parseFile(configMap.Data[configKey])
	}
	if set != nil {
		r.renames = RenamesOf(&set.Spec.Template)
	}
	return r
}

// parseFile returns the settings in a file that this package wrote.
func parseFile(text string) Config {
	var config Config
	for text := range strings.SplitSeq(text, "\n") {
		if line, err := parseLine(text); err == nil {
			config = append(config, line)
		}
	}
	return config
}

// hazard says how a line can lose data, or nothing.
func (g *Group) hazard(line Line) string {
	if line.Name == "shutdown-on-sigterm" && strings.Contains(strings.ToLower(line.Value()), "nosave") && g.Claim() != nil && !g.RedisConfig.AppendsOnly() {
		return "has a Redis that is stopped drop the writes since its last snapshot"
	}
	switch strings.Replace(line.Name, "slave-", "replica-", 1) + " " + strings.ToLower(line.Value()) {
	case "replica-read-only no":
		return "lets a replica, and a master that has stepped down, acknowledge writes that are then lost"
	case "replica-ignore-maxmemory no":
		return "lets a replica evict keys that the master has, which a failover then loses"
	case "repl-diskless-load flush-before-load", "repl-diskless-load flushdb":
		return "has a replica drop its data before it has received the master's"
	}
	return ""
}

// dataFiles are the settings that name the files in /data, with their defaults, in the order in which data.sh reads them.
var dataFiles = Config{{"dbfilename", []string{"dump.rdb"}}, {"appendfilename", []string{"appendonly.aof"}}, {"appenddirname", []string{"appendonlydir"}}}

// guardConfig refuses the lines that can lose data, and takes them out of RedisConfig.
func (g *Group) guardConfig(running Running) error {
	var errs []error
	g.RedisConfig = slices.DeleteFunc(slices.Clone(g.RedisConfig), func(line Line) bool {
		why := g.hazard(line)
		if why == "" {
			return false
		}
		message := fmt.Sprintf("%q in spec.redis.customConfig %s: remove the line", line, why)
		if strings.EqualFold(running.config.Text("", line.Name), line.Value()) {
			g.Risks = append(g.Risks, message)
			return false
		}
		errs = append(errs, errors.New(message))
		return true
	})
	if g.Claim() != nil && !g.RedisConfig.Persists() {
		g.Risks = append(g.Risks, "spec.redis.customConfig has Redis save nothing to its claim when it stops: allow snapshots, or add 'appendonly yes'")
	}
	if running.config == nil {
		return errors.Join(errs...)
	}

	keep := func(name, value, why string) {
		errs = append(errs, fmt.Errorf("%s in spec.redis.customConfig must stay %q, since %s", name, value, why))
		g.RedisConfig = slices.DeleteFunc(g.RedisConfig, func(line Line) bool { return line.Name == name })
	}
	for _, file := range dataFiles {
		if was := running.config.Text(file.Value(), file.Name); g.Claim() != nil && was != g.RedisConfig.Text(file.Value(), file.Name) {
			keep(file.Name, was, "Redis would not find its data under another name")
		}
	}
	if was := running.config.Int(16, "databases"); g.RedisConfig.Int(16, "databases") < was {
		keep("databases", fmt.Sprint(was), "a Redis with fewer cannot copy the last ones")
	}
	return errors.Join(errs...)
}

// AppendsOnly reports whether Redis is to write an append-only file.
func (c Config) AppendsOnly() bool { return strings.EqualFold(c.Text("no", "appendonly"), "yes") }

// Persists reports whether a Redis that is asked to stop leaves all of its data on disk.
func (c Config) Persists() bool {
	onStop := strings.Fields(strings.ToLower(c.Text("", "shutdown-on-sigterm")))
	return c.AppendsOnly() || slices.Contains(onStop, "save") || c.Text("", "save") != "" && !slices.Contains(onStop, "nosave")
}

// persistence is the file that data.sh reads. It holds only values, so none of them is run as a command.
func (c Config) persistence() string {
	text := "no\n"
	if c.AppendsOnly() {
		text = "yes\n"
	}
	for _, file := range dataFiles {
		text += c.Text(file.Value(), file.Name) + "\n"
	}
	return text
}
