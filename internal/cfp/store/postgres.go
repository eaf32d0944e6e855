package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	postgresConnections = 16
	foreignKeyViolation = "23503"
	migrationLock       = 0x636670 // "cfp"
)

func openPostgres(ctx context.Context, connection string) (*Store, error) {
	config, err := pgx.ParseConfig(connection)
	if err != nil || isMisread(config) {
		// The parser's error can quote the password.
		return nil, errors.New(`the database must look like postgres://USER:PASSWORD@HOST:PORT/NAME?sslmode=MODE, with special characters percent-encoded, or like "host=HOST user=USER password=PASSWORD dbname=NAME"`)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxLifetime(30 * time.Minute)
	s := &Store{read: db, write: db, brokenReference: func(err error) bool {
		e, ok := errors.AsType[*pgconn.PgError](err)
		return ok && e.Code == foreignKeyViolation
	}}
	if err := s.migratePostgres(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database: %w", err), s.Close())
	}
	return s, nil
}

// isMisread recognises settings in another driver's syntax, such as "Host=db;Password=x". They parse as
// one setting whose value holds the others, and the error of the connection would quote it.
func isMisread(config *pgx.ConnConfig) bool {
	for key, value := range config.RuntimeParams {
		if settings.MatchString(key+"=") || strings.Contains(value, ";") && settings.MatchString(value) {
			return true
		}
	}
	return slices.ContainsFunc([]string{config.Host, config.User, config.Database}, settings.MatchString)
}

// migratePostgres lets replicas that start together take turns. The lock also covers the
// creation of goose's version table, which goose's own lock does not.
func (s *Store) migratePostgres(ctx context.Context) error {
	lock, err := s.write.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }() // It wrote nothing.
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
		return err
	}
	return migrate(ctx, s.write, goose.DialectPostgres, "postgres")
}
