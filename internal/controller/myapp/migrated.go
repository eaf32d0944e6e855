package myapp

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

const (
	// migratedAnnotation, on the app, lists the keys of the images that need no migration, oldest first, so that neither
	// a revert nor a restore runs one again. On a migration's Job it holds the key of the image, which admission may have rewritten.
	migratedAnnotation = "settle.dev/migrated"
	maxMigrated        = 100
)

// imageKey differs between apps, so that a copy of an app's manifest under another name or namespace runs its own migration.
func imageKey(app *v1.MyApp, image string) string {
	sum := sha256.Sum256([]byte(app.Namespace + "/" + app.Name + "/" + image))
	return fmt.Sprintf("%x", sum[:6])
}

// HasMigrated reports whether the app itself records that an image needs no migration.
func HasMigrated(app *v1.MyApp, image string) bool {
	return app.Status.MigratedImage == image || slices.Contains(strings.Fields(app.Annotations[migratedAnnotation]), imageKey(app, image))
}

// withMigrated returns the value of the app's annotation with these keys added.
func withMigrated(app *v1.MyApp, keys []string) string {
	all := strings.Fields(app.Annotations[migratedAnnotation])
	for _, key := range keys {
		if !slices.Contains(all, key) {
			all = append(all, key)
		}
	}
	return strings.Join(all[max(0, len(all)-maxMigrated):], " ")
}
