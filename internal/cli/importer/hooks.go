package importer

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// helmHook returns the events at which Helm makes an object, or "" for an ordinary one.
func helmHook(obj metav1.Object) string { return obj.GetAnnotations()["helm.sh/hook"] }

func hookNote(it *item) string {
	advice := "keep it in a chart, or remove it from the output"
	if it.GetKind() == "Job" {
		advice += "; beforeRollout can replace a migration"
	}
	return fmt.Sprintf("%s is a Helm hook (%s), and kubectl would create it at once instead: %s", it, helmHook(it), advice)
}
