package myapp

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// annotate sets annotations on the app, which a restore keeps, unlike the status. An empty value removes one.
func (r *run) annotate(ctx context.Context, values map[string]string) error {
	changes := map[string]*string{}
	for key, value := range values {
		switch value {
		case r.app.Annotations[key]:
		case "":
			changes[key] = nil
		default:
			changes[key] = &value
		}
	}
	if len(changes) == 0 {
		return nil
	}
	encoded, err := json.Marshal(changes)
	if err == nil {
		// With the UID, the patch fails on a newer app of this name.
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":%s}}`, r.app.UID, encoded)
		err = r.client.Patch(ctx, r.app.DeepCopy(), client.RawPatch(types.MergePatchType, patch), client.FieldOwner(render.Controller))
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("annotating the app: %w", err)
	}
	return nil
}
