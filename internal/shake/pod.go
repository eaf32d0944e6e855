package shake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const (
	accountPath = "/var/run/secrets/kubernetes.io/serviceaccount"
	// certificatePath is where controller-runtime looks for the certificate of its webhooks.
	certificatePath = "/tmp/k8s-webhook-server/serving-certs"
)

// pod gives the controller what the kubelet would give the install's pod: its environment, its volumes and the
// credentials of its service account. It keeps the files below root, at the paths that the pod would have.
type pod struct {
	*scenario.Install
	cluster *cluster
	root    string
	mounts  []scenario.Mount
	mu      sync.Mutex // It is held while files are written.
}

// newPod creates what cert-manager would, and the Services of the webhooks.
func newPod(ctx context.Context, c *cluster, install *scenario.Install) (*pod, error) {
	p := &pod{Install: install, cluster: c, root: filepath.Join(c.Dir, "pod")}
	pair := c.webhooks.certificate
	certificate := map[string][]byte{corev1.TLSCertKey: pair.Cert, corev1.TLSPrivateKeyKey: pair.Key, "ca.crt": pair.Cert}
	var objects []client.Object
	for _, m := range install.Mounts() {
		if _, err := os.Stat(m.Path); err == nil && m.Source.Kind == "" {
			continue // An empty volume, such as one for /tmp, would only hide what this machine has there.
		}
		p.mounts = append(p.mounts, m)
		if m.Source.Kind == "secret" && !m.InSetup {
			objects = append(objects, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: m.Source.Namespace, Name: m.Source.Name}, Data: certificate})
		}
	}
	if m := (scenario.Mount{Path: certificatePath}); !slices.ContainsFunc(p.mounts, func(other scenario.Mount) bool { return other.Path == m.Path }) {
		p.mounts = append(p.mounts, m)
		if err := p.write(m.Files(certificate)); err != nil {
			return nil, err
		}
	}
	for _, service := range c.webhooks.services {
		objects = append(objects, service)
	}
	for _, obj := range objects {
		_, err := apply.ServiceAccount(ctx, c.api.Typed.CoreV1(), obj.GetNamespace(), "default")
		if err := errors.Join(err, c.applier().Apply(ctx, obj)); err != nil {
			return nil, fmt.Errorf("creating %s/%s for the controller: %w", obj.GetNamespace(), obj.GetName(), err)
		}
	}
	return p, nil
}

// uses reports whether the object is the source of a volume. A nil pod uses nothing.
func (p *pod) uses(id scenario.ID) bool {
	return p != nil && slices.ContainsFunc(p.mounts, func(m scenario.Mount) bool { return m.Source == id })
}

// syncVolumes writes what the ConfigMaps and Secrets hold now. A controller may fill its own Secret with a
// certificate, and then wait for the files.
func (p *pod) syncVolumes(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.mounts {
		data, key := map[string][]byte{}, client.ObjectKey{Namespace: m.Source.Namespace, Name: m.Source.Name}
		var err error
		switch m.Source.Kind {
		case "secret":
			var secret corev1.Secret
			err = p.cluster.client.Get(ctx, key, &secret)
			maps.Copy(data, secret.Data)
		case "configmap":
			var configMap corev1.ConfigMap
			err = p.cluster.client.Get(ctx, key, &configMap)
			maps.Copy(data, configMap.BinaryData)
			for key, value := range configMap.Data {
				data[key] = []byte(value)
			}
		}
		files := m.Files(data)
		if err = client.IgnoreNotFound(err); err == nil && (!m.IsFile() || len(files) == 0) {
			err = os.MkdirAll(filepath.Join(p.root, m.Path), 0o700)
		}
		if err := errors.Join(err, p.write(files)); err != nil {
			return fmt.Errorf("filling the controller's volume at %s: %w", m.Path, err)
		}
	}
	return nil
}

// write replaces each file that has changed in one step, since the controller may be reading it.
func (p *pod) write(files map[string][]byte) error {
	// A controller takes tls.crt as the sign that its certificate has arrived, so that must come after tls.key.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
		path, next := filepath.Join(p.root, name), p.root+".next"
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, files[name]) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(next, files[name], 0o600), os.Rename(next, path)); err != nil {
			return err
		}
	}
	return nil
}

// dress adds the pod's environment and volumes to the launch of a replica.
func (p *pod) dress(ctx context.Context, l *launch, server *proxy.Proxy, replica int) error {
	token, authority := server.Credentials()
	account := scenario.Mount{Path: accountPath}
	if err := errors.Join(p.syncVolumes(ctx), p.write(account.Files(map[string][]byte{"token": []byte(token), "ca.crt": authority, "namespace": []byte(p.Namespace)}))); err != nil {
		return err
	}
	env := p.Environment(replica)
	var moved []string
	if l.sandbox == nil {
		// Nothing can be mounted, so the controller is told where the files are.
		env["TMPDIR"] = filepath.Join(p.root, "tmp")
		for _, m := range p.mounts {
			moved = append(moved, m.Path, filepath.Join(p.root, m.Path))
		}
	} else {
		env["KUBERNETES_SERVICE_HOST"], env["KUBERNETES_SERVICE_PORT"], env["TMPDIR"] = loopback, strconv.Itoa(server.Port()), "/tmp"
		l.sandbox.Mounts = map[string]string{}
		for _, m := range append([]scenario.Mount{account}, p.mounts...) {
			l.sandbox.Mounts[m.Path] = filepath.Join(p.root, m.Path)
		}
	}
	move := strings.NewReplacer(moved...).Replace
	for name, value := range env {
		l.env = append(l.env, name+"="+move(value))
	}
	l.argv = slices.Clone(l.argv)
	for i := 1; i < len(l.argv); i++ {
		l.argv[i] = move(scenario.Expand(l.argv[i], env))
	}
	return nil
}
