package render

import (
	"slices"
	"strings"
)

// allows reports whether text matches one of the patterns. No list allows all.
func allows(patterns []string, text string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, text) })
}

// matches knows only "*", which unlike in path.Match also stands for "/".
func matches(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// ImageAllowed reports whether an image is from one of the registries. No list allows all.
func ImageAllowed(registries []string, image string) bool {
	repository, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	switch host, path, found := strings.Cut(repository, "/"); {
	case !found:
		repository = "docker.io/library/" + repository
	case !strings.ContainsAny(host, ".:") && host != "localhost" && host == strings.ToLower(host):
		repository = "docker.io/" + repository
	case (host == "docker.io" || host == "index.docker.io") && !strings.Contains(path, "/"):
		repository = "docker.io/library/" + path
	case host == "index.docker.io":
		repository = "docker.io/" + path
	}
	have := strings.Split(repository, "/")
	return registries == nil || slices.ContainsFunc(registries, func(registry string) bool {
		// Part by part, so that neither example.com.evil.test nor team-2 passes for example.com or team.
		want := strings.Split(strings.TrimSuffix(registry, "/"), "/")
		return len(want) <= len(have) && slices.EqualFunc(want, have[:len(want)], matches)
	})
}
