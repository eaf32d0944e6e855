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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// maxRelease bounds a release record once it is unpacked. Packed, a Secret holds 1 MiB.
const maxRelease = 64 << 20

var documentStart = regexp.MustCompile(`(?m)^---[ \t]*\n`)

// keepInRelease marks objects in Helm's newest record of a release. "helm upgrade"
// looks for the mark on the live object, but "helm uninstall" looks only there.
func keepInRelease(ctx context.Context, c client.Client, release client.ObjectKey, marks []mark) (note string, err error) {
	var records corev1.SecretList
	if err := c.List(ctx, &records, client.InNamespace(release.Namespace), client.MatchingLabels{"owner": "helm", "name": release.Name}); err != nil {
		return "", err
	}
	if len(records.Items) == 0 {
		return fmt.Sprintf("Helm release %s has no record in a Secret: if it has one elsewhere, `helm uninstall` would still delete the objects", release.Name), nil
	}
	version := func(s corev1.Secret) int { n, _ := strconv.Atoi(s.Labels["version"]); return n }
	secret := slices.MaxFunc(records.Items, func(a, b corev1.Secret) int { return cmp.Compare(version(a), version(b)) })

	// The record is JSON, gzipped, in base64.
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	if err != nil {
		return "", err
	}
	var record map[string]json.RawMessage
	var text string
	if err := json.NewDecoder(io.LimitReader(packed, maxRelease)).Decode(&record); err != nil {
		return "", err
	}
	if err := json.Unmarshal(record["manifest"], &text); err != nil {
		return "", err
	}
	if record["manifest"], err = json.Marshal(keepInManifest(text, marks)); err != nil {
		return "", err
	}
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	if err := cmp.Or(json.NewEncoder(packer).Encode(record), packer.Close()); err != nil {
		return "", err
	}
	secret.Data["release"] = base64.StdEncoding.AppendEncode(nil, out.Bytes())
	return fmt.Sprintf("marked them in Helm release %s too, so that `helm uninstall` keeps them", release.Name), c.Update(ctx, &secret, client.FieldOwner(fieldManager))
}

func keepInManifest(text string, marks []mark) string {
	documents := documentStart.Split(text, -1)
	for i, document := range documents {
		var obj unstructured.Unstructured
		if yaml.Unmarshal([]byte(document), &obj) != nil || !slices.ContainsFunc(marks, func(m mark) bool {
			return m.kind.Kind == obj.GetKind() && m.key.Name == obj.GetName() && (obj.GetNamespace() == "" || obj.GetNamespace() == m.key.Namespace)
		}) {
			continue
		}
		annotations := obj.GetAnnotations()
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[helmPolicy] = "keep"
		obj.SetAnnotations(annotations)
		if marked, err := yaml.Marshal(obj.Object); err == nil {
			if source, _, _ := strings.Cut(document, "\n"); strings.HasPrefix(source, "# Source:") {
				marked = append([]byte(source+"\n"), marked...)
			}
			documents[i] = string(marked)
		}
	}
	return strings.Join(documents, "---\n")
}
