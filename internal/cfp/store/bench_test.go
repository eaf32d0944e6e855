package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/settle-k8s/settle/internal/cfp/store"
)

// BenchmarkGrowth alternates each operation between a store of 10,000 proposals and one of 100,000.
// Its 100k/10k is the ratio of their times.
func BenchmarkGrowth(b *testing.B) {
	sizes := [2]int{10_000, 100_000}
	for name, create := range databases {
		b.Run(name, func(b *testing.B) {
			stores := [2]*store.Store{filled(b, create(b), sizes[0]), filled(b, create(b), sizes[1])}
			ctx := b.Context()
			for _, op := range []struct {
				name string
				do   func(s *store.Store, id string) error
			}{
				{"get", func(s *store.Store, id string) error { _, err := s.Proposal(ctx, id); return err }},
				{"page", func(s *store.Store, id string) error { _, err := s.Proposals(ctx, id, 50); return err }},
				{"update", func(s *store.Store, id string) error {
					_, err := s.UpdateProposal(ctx, draft(id, "s1"), false)
					return err
				}},
				{"create-delete", func(s *store.Store, id string) error {
					if _, err := s.CreateProposal(ctx, draft(id+"+", "s1")); err != nil {
						return err
					}
					return s.DeleteProposal(ctx, id+"+", false)
				}},
			} {
				b.Run(op.name, func(b *testing.B) {
					random := rand.New(rand.NewPCG(1, 2))
					var spent [2]time.Duration
					for b.Loop() {
						for i, s := range stores {
							id := fmt.Sprint("p", 1+random.IntN(sizes[i]))
							start := time.Now()
							must(b, op.do(s, id))
							spent[i] += time.Since(start)
						}
					}
					b.ReportMetric(float64(spent[1])/float64(b.N), "ns/op")
					b.ReportMetric(float64(spent[1])/float64(spent[0]), "100k/10k")
				})
			}
		})
	}
}

// filled returns a store with n proposals, five to a speaker.
func filled(b *testing.B, database string, n int) *store.Store {
	s := open(b, database)
	_, err := connect(b, database).Exec(fmt.Sprintf(`
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d / 5)
		INSERT INTO speakers SELECT 's' || i, 's' || i, 'Example Speaker', '', 'speaker@example.com', CURRENT_TIMESTAMP FROM n;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d)
		INSERT INTO proposals SELECT 'p' || i, 'p' || i, 'Title', '%0500[2]d', 'talk', 's' || (i / 5), 's' || (i / 5), false, 'draft', CURRENT_TIMESTAMP FROM n;
		ANALYZE`, n, 0))
	must(b, err)
	return s
}
