package store_test

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/store"
)

func speaker(id string) cfp.Speaker {
	return cfp.Speaker{ID: id, Name: "Example Speaker", Email: "speaker@example.com"}
}

func draft(id, speakerID string) cfp.Proposal {
	return cfp.Proposal{ID: id, Title: "Title", Abstract: "Abstract", Type: "talk", SpeakerID: speakerID, Submission: cfp.Submission{Status: cfp.Draft}}
}

// connect goes round the store, to set up what it would not.
func connect(t testing.TB, database string) *sql.DB {
	t.Helper()
	driver := "pgx"
	if filepath.IsAbs(database) {
		driver, database = "sqlite", (&url.URL{Scheme: "file", Path: database}).String()
	}
	db, err := sql.Open(driver, database)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// Random operations on a few IDs, in both spellings, must do to the store what they do to two maps.
func TestStoreAgreesWithAModel(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
		must(t, flag.Set("rapid.checks", "30"))
	}
	ids := rapid.SampledFrom([]string{"a/b", "a-b", "Z", "é'; DROP TABLE speakers; --"})
	texts := rapid.SampledFrom([]string{"one", "$1 ? %s \\ \"two\"\n🎤"})
	eachDatabase(t, func(t *testing.T, database string) {
		ctx, s, db := t.Context(), open(t, database), connect(t, database)
		rapid.Check(t, func(t *rapid.T) {
			if _, err := db.Exec(`DELETE FROM proposals; DELETE FROM speakers`); err != nil {
				t.Fatal(err)
			}
			speakers, proposals := map[string]cfp.Speaker{}, map[string]cfp.Proposal{}
			// done checks the outcome against the first refusal that applies, and reports whether none did.
			type refusal struct {
				when bool
				err  error
			}
			done := func(got error, refusals ...refusal) bool {
				var want error
				if i := slices.IndexFunc(refusals, func(r refusal) bool { return r.when }); i >= 0 {
					want = refusals[i].err
				}
				if !errors.Is(got, want) {
					t.Fatalf("got %v, want %v", got, want)
				}
				return got == nil
			}
			t.Repeat(map[string]func(*rapid.T){
				"write speaker": func(t *rapid.T) {
					sent := speaker(ids.Draw(t, "id"))
					sent.Bio = texts.Draw(t, "bio")
					_, exists := speakers[cfp.Key(sent.ID)]
					write, refused := s.CreateSpeaker, refusal{exists, cfp.ErrConflict}
					if rapid.Bool().Draw(t, "update") {
						write, refused = s.UpdateSpeaker, refusal{!exists, cfp.ErrNotFound}
					}
					if got, err := write(ctx, sent); done(err, refused) {
						sent.Timestamp = got.Timestamp
						speakers[cfp.Key(sent.ID)] = sent
					}
				},
				"delete speaker": func(t *rapid.T) {
					id := ids.Draw(t, "id")
					_, exists := speakers[cfp.Key(id)]
					used := slices.ContainsFunc(inOrder(proposals), func(p cfp.Proposal) bool { return cfp.Key(p.SpeakerID) == cfp.Key(id) })
					if done(s.DeleteSpeaker(ctx, id), refusal{!exists, cfp.ErrNotFound}, refusal{used, cfp.ErrConflict}) {
						delete(speakers, cfp.Key(id))
					}
				},
				"write proposal": func(t *rapid.T) {
					sent := draft(ids.Draw(t, "id"), ids.Draw(t, "speaker"))
					sent.Title, sent.Submission.Status = texts.Draw(t, "title"), rapid.SampledFrom([]string{cfp.Draft, cfp.Final}).Draw(t, "status")
					old, exists := proposals[cfp.Key(sent.ID)]
					_, known := speakers[cfp.Key(sent.SpeakerID)]
					var got cfp.Proposal
					var err error
					if rapid.Bool().Draw(t, "update") {
						force := rapid.Bool().Draw(t, "force")
						frozen := old.IsFinal() && !force
						got, err = s.UpdateProposal(ctx, sent, force)
						if !done(err, refusal{!exists, cfp.ErrNotFound}, refusal{frozen && !old.Same(sent), cfp.ErrConflict}, refusal{!known, cfp.ErrInvalid}) || frozen {
							return
						}
					} else if got, err = s.CreateProposal(ctx, sent); !done(err, refusal{exists, cfp.ErrConflict}, refusal{!known, cfp.ErrInvalid}) {
						return
					}
					sent.Submission.LastUpdate = got.Submission.LastUpdate
					proposals[cfp.Key(sent.ID)] = sent
				},
				"delete proposal": func(t *rapid.T) {
					id, force := ids.Draw(t, "id"), rapid.Bool().Draw(t, "force")
					old, exists := proposals[cfp.Key(id)]
					if done(s.DeleteProposal(ctx, id, force), refusal{!exists, cfp.ErrNotFound}, refusal{old.IsFinal() && !force, cfp.ErrConflict}) {
						delete(proposals, cfp.Key(id))
					}
				},
				"": func(t *rapid.T) {
					gotSpeakers, err := s.Speakers(ctx, "", 10)
					done(err)
					gotProposals, err := s.Proposals(ctx, "", 10)
					done(err)
					if diff := cmp.Diff(inOrder(speakers), gotSpeakers, cmpopts.EquateEmpty()) + cmp.Diff(inOrder(proposals), gotProposals, cmpopts.EquateEmpty()); diff != "" {
						t.Fatal(diff)
					}
				},
			})
		})
	})
}

func inOrder[R any](records map[string]R) (list []R) {
	for _, key := range slices.Sorted(maps.Keys(records)) {
		list = append(list, records[key])
	}
	return list
}

func TestRacingWritersLeaveOneWinnerAndNoDanglingProposal(t *testing.T) {
	eachDatabase(t, func(t *testing.T, database string) {
		ctx, s := t.Context(), open(t, database)
		for round := range 20 {
			id := fmt.Sprint("s", round)
			var winners atomic.Int32
			var wg sync.WaitGroup
			for range 8 {
				wg.Go(func() {
					if _, err := s.CreateSpeaker(ctx, speaker(id)); err == nil {
						winners.Add(1)
					} else if !errors.Is(err, cfp.ErrConflict) {
						t.Error(err)
					}
				})
			}
			wg.Wait()
			var created, deleted error
			wg.Go(func() { _, created = s.CreateProposal(ctx, draft(id, id)) })
			wg.Go(func() { deleted = s.DeleteSpeaker(ctx, id) })
			wg.Wait()
			oneRefused := (created == nil && errors.Is(deleted, cfp.ErrConflict)) || (deleted == nil && errors.Is(created, cfp.ErrInvalid))
			if winners.Load() != 1 || !oneRefused {
				t.Fatalf("%d winners; creating the proposal: %v; deleting its speaker: %v", winners.Load(), created, deleted)
			}
		}
	})
}

func TestReplicasCanStartTogetherOnAnEmptyDatabase(t *testing.T) {
	database := newPostgresDatabase(t)
	var replicas errgroup.Group
	for i := range 4 {
		replicas.Go(func() error {
			s, err := store.Open(t.Context(), database)
			if err != nil {
				return err
			}
			_, err = s.CreateSpeaker(t.Context(), speaker(fmt.Sprint(i)))
			return errors.Join(err, s.Close())
		})
	}
	must(t, replicas.Wait())
	if all, err := open(t, database).Speakers(t.Context(), "", 10); err != nil || len(all) != 4 {
		t.Errorf("got %v, %v", all, err)
	}
}

// The dumps in testdata stand for databases in the field. Add one with each migration, and change none.
func TestOpensDatabasesOfEarlierReleases(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/v*.sql")
	for _, path := range dumps {
		t.Run(filepath.Base(path), func(t *testing.T) {
			_, kind, _ := strings.Cut(strings.TrimSuffix(path, ".sql"), "-")
			database := databases[kind](t)
			dump, err := os.ReadFile(path)
			must(t, err)
			_, err = connect(t, database).Exec(string(dump))
			must(t, err)

			s := open(t, database)
			got, err := s.Proposal(t.Context(), "default-talk")
			must(t, err)
			want := draft("default/talk", "default/speaker")
			want.Final, want.Submission = true, cfp.Submission{Status: cfp.Final, LastUpdate: time.Date(2026, 1, 2, 3, 4, 5, 678e6, time.UTC)}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			if err := s.DeleteSpeaker(t.Context(), "default/speaker"); err == nil || !strings.Contains(err.Error(), `"default/talk"`) {
				t.Errorf("deleting a speaker in use: got %v, want the proposal named", err)
			}
		})
	}
}

func TestTheLongestIDsAreStored(t *testing.T) {
	// Characters of four bytes, in an order that PostgreSQL cannot compress.
	random := rand.New(rand.NewPCG(1, 2))
	longID := func() string {
		id := make([]rune, 400)
		for i := range id {
			id[i] = 0x20000 + random.Int32N(0xa000)
		}
		return string(id)
	}
	eachDatabase(t, func(t *testing.T, database string) {
		s, talk := open(t, database), draft(longID(), longID())
		_, err := s.CreateSpeaker(t.Context(), speaker(talk.SpeakerID))
		must(t, err)
		_, err = s.CreateProposal(t.Context(), talk)
		must(t, err)
		if got, err := s.ProposalsOf(t.Context(), talk.SpeakerID, "", 10); err != nil || len(got) != 1 || !got[0].Same(talk) {
			t.Errorf("got %d proposals, %v", len(got), err)
		}
	})
}

func TestLibpqKeywordsNameAPostgreSQLDatabase(t *testing.T) {
	database := newPostgresDatabase(t)
	u, err := url.Parse(database)
	must(t, err)
	password, _ := u.User.Password()
	keywords := fmt.Sprintf("host=%s port=%s user = %s password='%s' dbname=%s", u.Hostname(), u.Port(), u.User.Username(), password, u.Path[1:])
	t.Chdir(t.TempDir())
	_, err = open(t, keywords).CreateSpeaker(t.Context(), speaker("a"))
	must(t, err)
	_, err = open(t, database).Speaker(t.Context(), "a")
	must(t, err)

	// The file that an earlier release made of such a string is not passed over, and still opens as a path.
	open(t, "./"+keywords)
	if _, err := store.Open(t.Context(), keywords); err == nil || !strings.Contains(err.Error(), "rename it") {
		t.Errorf("with a file of that name: got %v", err)
	}
}

func TestRefusesADatabaseOfALaterRelease(t *testing.T) {
	eachDatabase(t, func(t *testing.T, database string) {
		open(t, database)
		_, err := connect(t, database).Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
		must(t, err)
		if _, err := store.Open(t.Context(), database); err == nil || !strings.Contains(err.Error(), "run a newer release") {
			t.Errorf("got %v", err)
		}
	})
}

func TestOpenNeverRepeatsAPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PGHOST", t.TempDir()) // Whatever happens, no server is reached.
	for _, database := range []string{
		"mysql://me:s3cret@localhost/cfp", "postgres://me:s3cret%zz@localhost:port/cfp", "postgres:/me:s3cret@localhost/cfp",
		"port=none password=s3cret", "user=me password='s3cret", "Server=localhost;Password=s3cret", "user=me;password=s3cret",
	} {
		if _, err := store.Open(t.Context(), database); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v", err)
		}
	}
}

func TestSQLiteFilesArePrivate(t *testing.T) {
	dir := t.TempDir()
	open(t, filepath.Join(dir, "cfp.db"))
	for _, name := range []string{"cfp.db", "cfp.db-wal"} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}
