package myapp

import (
	"context"
	"fmt"
)

// annotate sets annotations on the app, which a restore keeps, unlike the status. An empty value removes one.
func (r *run) annotate(ctx context.Context, values map[string]string) error {
	err := r.pass.PatchMetadata(ctx, func(_, annotations map[string]string) {
		for key, value := range values {
			if annotations[key] = value; value == "" {
				delete(annotations, key)
			}
		}
	})
	if err != nil {
		return fmt.Errorf("annotating the app: %w", err)
	}
	return nil
}
