package importer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// maxRelease bounds a release record once it is unpacked. Packed, a Secret holds 1 MiB.
const maxRelease = 64 << 20

var documentStart = regexp.MustCompile(`(?m)^---[ \t]*\n`)

// keepInRelease marks all objects of a release in Helm's own records. "helm upgrade" looks for
// the mark on the live object, but "helm uninstall" looks only in the newest record.
// "helm rollback" makes a copy of an older record the newest, so those get the marks too.
func keepInRelease(ctx context.Context, c client.Client, release client.ObjectKey, marks []mark) (notes []string, err error) {
	var secrets corev1.SecretList
	if err := c.List(ctx, &secrets, client.InNamespace(release.Namespace), client.MatchingLabels{"owner": "helm", "name": release.Name}); err != nil {
		return nil, err
	}
	if len(secrets.Items) == 0 {
		return []string{fmt.Sprintf("Helm release %s has no record in a Secret: if it has one elsewhere, `helm uninstall` would still delete the objects", release.Name)}, nil
	}
	version := func(s corev1.Secret) int { n, _ := strconv.Atoi(s.Labels["version"]); return n }
	slices.SortFunc(secrets.Items, func(a, b corev1.Secret) int { return cmp.Compare(version(b), version(a)) })

	kept, printed := map[name]bool{}, map[name]bool{}
	for _, m := range marks {
		id := name{m.kind.Kind, m.key.Namespace, m.key.Name}
		kept[id], printed[id] = true, true
	}
	for i, secret := range secrets.Items {
		r, err := unpack(secret.Data["release"], release.Namespace)
		if err != nil {
			return notes, fmt.Errorf("reading Secret %s: %w", secret.Name, err)
		}
		if i == 0 {
			for _, id := range r.objects() {
				if kept[id] = true; !printed[id] {
					notes = append(notes, fmt.Sprintf("%s %s of Helm release %s is not printed: keep its manifest, or delete it after `helm uninstall`", id.kind, id.name, release.Name))
				}
			}
			notes = append(notes, r.hookNotes(release.Name, printed)...)
		}
		if secret.Data["release"], err = r.pack(kept); err != nil {
			return notes, err
		}
		if err := c.Update(ctx, &secret, client.FieldOwner(FieldManager)); err != nil {
			return notes, err
		}
	}
	return append(notes, fmt.Sprintf("marked all objects in Helm release %s, so that `helm uninstall` keeps them", release.Name)), nil
}

// record is one revision of a release. Helm stores it as JSON, gzipped, in base64.
type record struct {
	fields    map[string]json.RawMessage
	namespace string
	documents []string
	hooks     []struct {
		Kind, Name string
		Events     []string
	}
}

func unpack(data []byte, namespace string) (*record, error) {
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	r := &record{namespace: namespace}
	if err := json.NewDecoder(io.LimitReader(packed, maxRelease)).Decode(&r.fields); err != nil {
		return nil, err
	}
	var text string
	for key, into := range map[string]any{"manifest": &text, "hooks": &r.hooks} {
		if r.fields[key] != nil { // Helm leaves out what is empty.
			if err := json.Unmarshal(r.fields[key], into); err != nil {
				return nil, err
			}
		}
	}
	r.documents = documentStart.Split(text, -1)
	return r, nil
}

// parse returns a document, and the objects in it, of which a List has several.
func (r *record) parse(document string) (obj *unstructured.Unstructured, ids []name) {
	obj = &unstructured.Unstructured{}
	if yaml.Unmarshal([]byte(document), obj) != nil || obj.Object == nil {
		return nil, nil // It is empty, or has only comments.
	}
	add := func(item runtime.Object) error {
		u := item.(*unstructured.Unstructured)
		ids = append(ids, name{u.GetKind(), cmp.Or(u.GetNamespace(), r.namespace), u.GetName()})
		return nil
	}
	if !obj.IsList() || obj.EachListItem(add) != nil {
		_ = add(obj)
	}
	return obj, ids
}

func (r *record) objects() (all []name) {
	for _, document := range r.documents {
		_, ids := r.parse(document)
		all = append(all, ids...)
	}
	return all
}

func (r *record) hookNotes(release string, printed map[name]bool) (notes []string) {
	for _, hook := range r.hooks {
		what := fmt.Sprintf("%s %s of Helm release %s is a hook (%s)", hook.Kind, hook.Name, release, strings.Join(hook.Events, ","))
		if slices.Contains(hook.Events, "pre-delete") || slices.Contains(hook.Events, "post-delete") {
			notes = append(notes, what+", which may remove what the app needs: give `helm uninstall` the flag --no-hooks")
		} else if !printed[name{hook.Kind, r.namespace, hook.Name}] {
			notes = append(notes, what+", and nothing runs it without Helm")
		}
	}
	return notes
}

// pack returns the record as Helm stores it, with the mark on each document that holds a kept object.
func (r *record) pack(kept map[name]bool) (data []byte, err error) {
	documents := slices.Clone(r.documents)
	for i, document := range documents {
		obj, ids := r.parse(document)
		if !slices.ContainsFunc(ids, func(id name) bool { return kept[id] }) {
			continue
		}
		// A template may give "annotations:" with nothing in it.
		if annotations, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "metadata", "annotations"); annotations == nil {
			unstructured.RemoveNestedField(obj.Object, "metadata", "annotations")
		}
		if err := unstructured.SetNestedField(obj.Object, "keep", "metadata", "annotations", helmPolicy); err != nil {
			return nil, err
		}
		marked, err := yaml.Marshal(obj.Object)
		if err != nil {
			return nil, err
		}
		documents[i] = string(marked)
		if source, _, _ := strings.Cut(document, "\n"); strings.HasPrefix(source, "# Source:") {
			documents[i] = source + "\n" + documents[i]
		}
	}
	if r.fields["manifest"], err = json.Marshal(strings.Join(documents, "---\n")); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	if err := cmp.Or(json.NewEncoder(packer).Encode(r.fields), packer.Close()); err != nil {
		return nil, err
	}
	return base64.StdEncoding.AppendEncode(nil, out.Bytes()), nil
}

// helmHook returns the events at which Helm makes an object, or "" for an ordinary one.
func helmHook(obj metav1.Object) string { return obj.GetAnnotations()["helm.sh/hook"] }

func hookNote(it *item) string {
	advice := "keep it in a chart, or remove it from the output"
	if it.GetKind() == "Job" {
		advice += "; beforeRollout can replace a migration"
	}
	return fmt.Sprintf("%s is a Helm hook (%s), and kubectl would create it at once instead: %s", it, helmHook(it), advice)
}
