package external

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/engine/watch"
)

func TestTheStrongerClaimWinsAndThenTheOlder(t *testing.T) {
	for name, c := range map[string]struct {
		self, other claimant
		wins        bool
	}{
		"nobody has a claim":          {claimant{}, claimant{}, true},
		"the other has one":           {claimant{}, claimant{strength: claimedByAnnotation}, false},
		"the other is storing one":    {claimant{}, claimant{reservedAt: 1}, false},
		"a status beats annotations":  {claimant{strength: claimedByStatus, created: 2}, claimant{strength: claimedByAnnotation, created: 1}, true},
		"the other's object is older": {claimant{strength: claimedByAnnotation, created: 2}, claimant{strength: claimedByAnnotation, created: 1}, false},
	} {
		c.self.key.Name, c.other.key.Name = "self", "other"
		claims := Claims[*corev1.Pod]{Watcher: &watch.Watcher{Parent: &watch.Kind{}}, byID: map[string]map[types.NamespacedName]*claimant{"id": {c.other.key: &c.other}}}
		if err := claims.yield("id", &c.self); (err == nil) != c.wins {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
