package settle_test

import (
	"testing"

	"github.com/settle-k8s/settle"
)

func TestGuarantee8AnExclusiveControllerDeletesWhatItAdopts(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.buckets["a"] = "same"
	cloud.edit = func(x *settle.External[*Widget, bucket]) { x.Exclusive = true }
	cloud.run(env, settle.Options{}, nil)
	w := widget("a", "same")
	env.Create(w)
	env.WaitReady(w)
	env.Delete(w)
	env.WaitGone(w)
	cloud.expect(t, nil, "delete")
}
