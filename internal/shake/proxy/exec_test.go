package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	utilexec "k8s.io/client-go/util/exec"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

type protocol func(*rest.Config, *url.URL) (remotecommand.Executor, error)

func overSPDY(config *rest.Config, url *url.URL) (remotecommand.Executor, error) {
	return remotecommand.NewSPDYExecutor(config, http.MethodPost, url)
}

func overWebSocket(version string) protocol {
	return func(config *rest.Config, url *url.URL) (remotecommand.Executor, error) {
		return remotecommand.NewWebSocketExecutorForProtocols(config, http.MethodGet, url.String(), version+".channel.k8s.io")
	}
}

var protocols = map[string]protocol{"SPDY": overSPDY, "WebSocket 4": overWebSocket("v4"), "WebSocket 5": overWebSocket("v5")}

func (f *fixture) exec(ctx context.Context, connect protocol, streams remotecommand.StreamOptions) error {
	request := f.client.CoreV1().RESTClient().Post().Namespace(f.namespace).Resource("pods").Name("db").SubResource("exec").
		Param("container", "main").Param("command", "login").Param("command", "secret")
	for name, wanted := range map[string]bool{"stdin": streams.Stdin != nil, "stdout": streams.Stdout != nil, "stderr": streams.Stderr != nil} {
		request.Param(name, map[bool]string{true: "True", false: "False"}[wanted]) // Python spells them so.
	}
	executor, err := connect(f.config, request.URL())
	if err != nil {
		return err
	}
	return executor.StreamWithContext(ctx, streams)
}

func TestAnExecIsAnswered(t *testing.T) {
	t.Parallel()
	for name, connect := range protocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, cluster.Config, func(proxy.Request, func()) proxy.Reply { return http.StatusTeapot })
			var stdout, stderr strings.Builder
			must(t, f.exec(f.ctx, connect, remotecommand.StreamOptions{Stdout: &stdout}))
			equal(t, "the output without a handler", stdout.String(), "")
			f.eventually("the exec counts as activity", func() bool { return f.Activity() == proxy.Activity{Count: 1} })

			f.OnExec(func(_ context.Context, e proxy.Exec) int {
				fmt.Fprintln(e.Stdout, e.Namespace, e.Pod, e.Container, e.Command, e.Stdin, e.Stderr, f.Activity().InFlight)
				return 0
			})
			must(t, f.exec(f.ctx, connect, remotecommand.StreamOptions{Stdout: &stdout}))
			equal(t, "what the handler sees", stdout.String(), f.namespace+" db main [login secret] <nil> <nil> 1\n")

			f.OnExec(func(_ context.Context, e proxy.Exec) int {
				if name == "WebSocket 4" { // This version cannot signal the end of the input.
					e.Stdin = io.LimitReader(e.Stdin, int64(len("input")))
				}
				_, _ = io.Copy(e.Stderr, e.Stdin)
				return 3
			})
			err := f.exec(f.ctx, connect, remotecommand.StreamOptions{Stdin: strings.NewReader("input"), Stderr: &stderr})
			if exit, ok := errors.AsType[utilexec.CodeExitError](err); !ok || exit.Code != 3 || stderr.String() != "input" {
				t.Errorf("got %v and %q, want exit code 3 and the input", err, &stderr)
			}
			entry := "create pods/exec " + f.namespace + "/db: "
			f.Outage()
			if f.exec(f.ctx, connect, remotecommand.StreamOptions{Stdout: &stdout}) == nil {
				t.Error("an exec succeeds during an outage")
			}
			f.wantTrace(entry+"200", entry+"200", entry+"200", entry+"503 injected by settle shake")
		})
	}
}

func TestAnExecEndsWithItsClientOrTheProxy(t *testing.T) {
	t.Parallel()
	for name, connect := range protocols {
		for _, who := range []string{"client", "proxy"} {
			t.Run(name+" "+who, func(t *testing.T) {
				t.Parallel()
				f := start(t, cluster.Config, passOn)
				ctx, hangUp := context.WithCancel(f.ctx)
				defer hangUp()
				f.OnExec(func(ctx context.Context, _ proxy.Exec) int {
					if who == "proxy" {
						f.Close()
						<-f.ctx.Done() // The connection must end even though the handler does not.
					}
					hangUp()
					<-ctx.Done()
					return 0
				})
				_ = f.exec(ctx, connect, remotecommand.StreamOptions{Stdout: io.Discard})
				must(t, f.ctx.Err())
				if who == "client" {
					f.eventually("the exec ends", func() bool { return f.Activity() == proxy.Activity{Count: 1} })
				}
			})
		}
	}
}

func TestAnExecNeedsThePermissionsThatTheServerAsksFor(t *testing.T) {
	t.Parallel()
	const user = "operator"
	f := startAs(t, user)
	direct := *f
	direct.config = rest.CopyConfig(cluster.Config)
	direct.config.Impersonate.UserName = user
	direct.client = admin
	streams := remotecommand.StreamOptions{Stdout: io.Discard}

	got, want := f.exec(f.ctx, overSPDY, streams), direct.exec(f.ctx, overSPDY, streams)
	equal(t, "the refusal", fmt.Sprint(got), fmt.Sprint(want))
	f.wantUsed("create pods/exec")
	if forbidden := f.Forbidden(); len(forbidden) != 1 || forbidden[0].Name != "db" || !strings.HasSuffix(fmt.Sprint(want), ": "+forbidden[0].Message) {
		t.Errorf("Forbidden returns %v", forbidden)
	}

	f.grant(user, "create", "pods/exec")
	f.eventually("the exec is allowed", func() bool { return f.exec(f.ctx, overSPDY, streams) == nil })
	got, want = f.exec(f.ctx, overWebSocket("v5"), streams), direct.exec(f.ctx, overWebSocket("v5"), streams)
	equal(t, "the refusal of a WebSocket", fmt.Sprint(got), fmt.Sprint(want))
	f.grant(user, "get", "pods/exec")
	f.eventually("the WebSocket is allowed", func() bool { return f.exec(f.ctx, overWebSocket("v5"), streams) == nil })
	f.wantUsed("create pods/exec", "get pods/exec")
}
