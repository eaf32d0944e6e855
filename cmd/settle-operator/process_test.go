package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/settletest"
)

// asOperator turns the test binary into settle-operator.
const asOperator = "SETTLE_TEST_AS_OPERATOR"

var cluster = settletest.New(settletest.Options{CRDs: config.CRDs(), Scheme: operator.NewScheme()})

func TestMain(m *testing.M) {
	if os.Getenv(asOperator) == "" {
		cluster.Main(m)
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // It ends if the test dies first.
		os.Exit(1)
	}()
	main()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// account makes a service account with these rights in the test's namespace, and returns its token.
func account(t *testing.T, env *settletest.Env, name string, rules []rbacv1.PolicyRule) string {
	meta := metav1.ObjectMeta{Name: name}
	sa := &corev1.ServiceAccount{ObjectMeta: meta}
	env.Create(sa, &rbacv1.Role{ObjectMeta: meta, Rules: rules}, &rbacv1.RoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: env.Namespace, Name: name}},
	})
	var request authenticationv1.TokenRequest
	must(t, env.Client.SubResource("token").Create(t.Context(), sa, &request))
	return request.Status.Token
}

// grant gives an account the rights of a file in config/rbac, across the cluster.
func grant(env *settletest.Env, name, role string) {
	meta := metav1.ObjectMeta{Name: env.Namespace + "-" + role}
	env.Create(&rbacv1.ClusterRole{ObjectMeta: meta, Rules: config.Rules(role)}, &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: env.Namespace, Name: name}},
	})
}

func kubeconfig(t *testing.T, env *settletest.Env, server, token string) string {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: server, CertificateAuthorityData: env.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: env.Namespace}},
		CurrentContext: "test",
	}, file))
	return file
}

// namespaced returns the flags of an operator that has only a Role in the test's namespace.
func namespaced(t *testing.T, env *settletest.Env, controller string) []string {
	token := account(t, env, controller, config.Rules(controller, "operator-lease"))
	return []string{"--kubeconfig", kubeconfig(t, env, env.Config.Host, token), "--controllers", controller, "--namespaces", env.Namespace}
}

func freeAddr(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// process is a running settle-operator.
type process struct {
	*exec.Cmd
	env     *settletest.Env
	probes  string
	logFile string
	exited  chan struct{}
}

func launch(t *testing.T, env *settletest.Env, args ...string) *process {
	p := &process{env: env, probes: freeAddr(t), logFile: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logFile)
	must(t, err)
	defer log.Close()
	p.Cmd = exec.CommandContext(t.Context(), os.Args[0], append([]string{"--health-probe-bind-address", p.probes}, args...)...)
	p.Env, p.Stderr = append(os.Environ(), asOperator+"=1"), log
	_, err = p.StdinPipe()
	must(t, err)
	must(t, p.Start())
	go func() { _ = p.Wait(); close(p.exited) }()
	t.Cleanup(func() {
		if <-p.exited; t.Failed() {
			t.Logf("the operator's log:\n%s", p.log())
		}
	})
	return p
}

func (p *process) log() string {
	data, _ := os.ReadFile(p.logFile)
	return string(data)
}

func (p *process) awaitLog(text string) {
	p.env.Eventually(func() error {
		if !strings.Contains(p.log(), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

func (p *process) awaitProbe(path string, status int) {
	p.env.Eventually(func() error {
		resp, err := http.Get("http://" + p.probes + path)
		if err != nil {
			return err
		}
		if resp.Body.Close(); resp.StatusCode != status {
			return fmt.Errorf("%s answers %s", path, resp.Status)
		}
		return nil
	})
}

func (p *process) exitCode() int {
	p.env.Eventually(func() error {
		select {
		case <-p.exited:
			return nil
		default:
			return fmt.Errorf("process %d still runs", p.Process.Pid)
		}
	})
	return p.ProcessState.ExitCode()
}
