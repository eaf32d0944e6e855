package store_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/settle-k8s/settle/internal/cfp/store"
	"github.com/settle-k8s/settle/internal/needs"
)

var (
	errNoPostgres = errors.New("no suitable PostgreSQL is installed, and SETTLE_TEST_POSTGRES names no server")
	postgresURL   = sync.OnceValues(startPostgres)
	stopPostgres  = func() {}
)

func TestMain(m *testing.M) {
	if database := os.Getenv(serveVariable); database != "" {
		serveUntilKilled(database)
	}
	defer func() { stopPostgres() }()
	m.Run()
}

// databases make an empty database of each kind, and return what --database would be given.
var databases = map[string]func(testing.TB) string{
	"sqlite":   func(t testing.TB) string { return filepath.Join(t.TempDir(), "odd ?#% name.db") },
	"postgres": newPostgresDatabase,
}

func eachDatabase(t *testing.T, test func(t *testing.T, database string)) {
	for name, create := range databases {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

func open(t testing.TB, database string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), database)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPostgresDatabase(t testing.TB) string {
	t.Helper()
	server, err := postgresURL()
	if errors.Is(err, errNoPostgres) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	must(t, err)
	ctx := context.Background()
	admin, err := pgx.Connect(ctx, server)
	must(t, err)
	name := "cfp_" + strings.ToLower(rand.Text())
	_, err = admin.Exec(ctx, "CREATE DATABASE "+name)
	must(t, err)
	t.Cleanup(func() {
		_, err := admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)")
		must(t, errors.Join(err, admin.Close(ctx)))
	})
	u, err := url.Parse(server)
	must(t, err)
	u.Path = name
	return u.String()
}

// startPostgres returns the URL in SETTLE_TEST_POSTGRES, or that of a new server on loopback.
func startPostgres() (string, error) {
	if server := os.Getenv("SETTLE_TEST_POSTGRES"); server != "" {
		return server, nil
	}
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
		if len(debian) == 0 {
			return "", errNoPostgres
		}
		initdb = debian[len(debian)-1]
	}
	// Some packages of the client alone have an initdb, and no server beside it.
	program := filepath.Join(filepath.Dir(initdb), "postgres")
	if err := needs.Suitable(program); err != nil {
		return "", errors.Join(errNoPostgres, err)
	}
	dir, err := os.MkdirTemp("", "settle-postgres-")
	if err != nil {
		return "", err
	}
	stopPostgres = func() { os.RemoveAll(dir) }
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644); err != nil {
		return "", err
	}
	as, err := unprivileged(dir)
	if err != nil {
		return "", err
	}
	setup := exec.Command(initdb, "-D", "data", "-U", "postgres", "--auth=scram-sha-256", "--pwfile=password", "-E", "UTF8", "--locale=C", "--no-sync")
	setup.Dir, setup.SysProcAttr = dir, as
	if out, err := setup.CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w\n%s", err, out)
	}

	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	free.Close()
	var log strings.Builder
	postgres := exec.Command(program, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "max_connections=200")
	postgres.Dir, postgres.SysProcAttr, postgres.Stderr = dir, as, &log
	if err := postgres.Start(); err != nil {
		return "", err
	}
	exited := make(chan struct{})
	go func() { _ = postgres.Wait(); close(exited) }()
	stopPostgres = func() {
		_ = postgres.Process.Signal(syscall.SIGQUIT)
		<-exited
		os.RemoveAll(dir)
	}

	server := fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%s/postgres?sslmode=disable", password, port)
	for deadline := time.After(2 * time.Minute); ; {
		conn, err := pgx.Connect(context.Background(), server)
		if err == nil {
			return server, conn.Close(context.Background())
		}
		select {
		case <-exited:
			return "", fmt.Errorf("postgres exited:\n%s", &log)
		case <-deadline:
			return "", err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// unprivileged hands dir to the user nobody if the test runs as root, which PostgreSQL refuses to be.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	if os.Getuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, os.Chown(dir, uid, gid)
}
