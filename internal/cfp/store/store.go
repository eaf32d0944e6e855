// Package store keeps speakers and proposals in SQLite or PostgreSQL.
//
// Each write is one statement that carries its own conditions, so any number of
// processes can share a PostgreSQL database. Refusals wrap the Err values of package cfp.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/settle-k8s/settle/internal/cfp"
)

//go:embed migrations
var migrations embed.FS

// Store is an open database. It is safe for concurrent use.
type Store struct {
	read, write *sql.DB
	// brokenReference recognises the driver's error for a violated foreign key.
	brokenReference func(error) bool
}

// settings matches a list of connection settings, whether libpq's or another driver's.
var settings = regexp.MustCompile(`(?i)(^|[\s;])(host|hostaddr|server|port|dbname|database|user|password|passfile|service|sslmode)\s*=`)

// Open opens a PostgreSQL database or a SQLite file, and brings its schema up to date.
// PostgreSQL is named by a postgres:// URL, or by libpq's keywords, as in "host=db user=cfp".
func Open(ctx context.Context, database string) (*Store, error) {
	switch scheme, _, isURL := strings.Cut(database, "://"); {
	case scheme == "postgres" && isURL, scheme == "postgresql" && isURL:
		return openPostgres(ctx, database)
	case settings.MatchString(database) && !filepath.IsAbs(database) && !strings.HasPrefix(database, "./"):
		// An earlier release took such a string for a path. An empty database must not replace its records unnoticed.
		if _, err := os.Stat(database); err == nil {
			return nil, errors.New("a SQLite file in the working directory is named after the connection string: rename it, and pass its new path if you want its records")
		}
		return openPostgres(ctx, database)
	case isURL, database == "", strings.HasPrefix(database, "postgres:"), strings.HasPrefix(database, "postgresql:"):
		return nil, errors.New(`the database must be the path of a SQLite file, a postgres:// URL, or libpq's "host=HOST user=USER dbname=NAME"`)
	}
	return openSQLite(ctx, database)
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.read.PingContext(ctx) }

// Close waits for running statements and closes the database.
func (s *Store) Close() error { return errors.Join(s.read.Close(), s.write.Close()) }

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, dir string) error {
	files, err := fs.Sub(migrations, "migrations/"+dir)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("its schema has version %d and this cfp-server knows only %d: run a newer release", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// changed runs a statement and reports whether it touched a row.
func (s *Store) changed(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := s.write.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func query[R any](ctx context.Context, db *sql.DB, scan func(*sql.Rows) (R, error), statement string, args ...any) ([]R, error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var records []R
	for rows.Next() {
		record, err := scan(rows)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, rows.Err()
}

// queryOne returns the record with this ID. selection is a statement that lacks only its condition.
func queryOne[R any](ctx context.Context, db *sql.DB, scan func(*sql.Rows) (R, error), selection, kind, id string) (record R, err error) {
	found, err := query(ctx, db, scan, selection+`WHERE key = $1`, key(id))
	if len(found) == 0 || err != nil {
		return record, cmp.Or(err, notFound(kind, id))
	}
	return found[0], nil
}

// key is the primary key for an ID from a request's path. One that no record can have,
// and that PostgreSQL might not take as text, becomes a key that matches nothing.
func key(id string) string {
	if !cfp.ValidID(id) {
		return ""
	}
	return cfp.Key(id)
}

// now has the precision that PostgreSQL keeps, so that a write returns what a read will.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

func notFound(kind, id string) error {
	return cfp.Refuse(cfp.ErrNotFound, "%s %.400q was not found", kind, id)
}

func exists(kind, id string) error {
	return cfp.Refuse(cfp.ErrConflict, "%s %q already exists", kind, id)
}
