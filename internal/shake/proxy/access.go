package proxy

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
)

// Used returns each distinct Verb, Resource and Subresource that the controller has asked for, in RBAC's verbs.
// An apply is a patch. An apply or update that made its object is also a create.
func (p *Proxy) Used() (used []Request) {
	p.locked(func() { used = slices.Collect(maps.Keys(p.used)) })
	slices.SortFunc(used, func(a, b Request) int {
		return cmp.Or(cmp.Compare(a.Target(), b.Target()), cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Resource.Version, b.Resource.Version))
	})
	return used
}

// Forbidden returns each distinct request that the server answered with 403, in the order in which it first did.
// Admission also refuses with 403, so the Message tells whether a permission is missing.
func (p *Proxy) Forbidden() (forbidden []Request) {
	p.locked(func() { forbidden = slices.Clone(p.forbidden) })
	return forbidden
}

func (p *Proxy) recordUse(r Request) {
	if r.Verb == "apply" {
		r.Verb = "patch"
	}
	if r.Resource.Resource != "" {
		p.locked(func() { p.used[Request{Verb: r.Verb, Resource: r.Resource, Subresource: r.Subresource}] = true })
	}
}

// recordAccess records what the server's reply tells about permissions, and returns the reply.
func (p *Proxy) recordAccess(r Request, reply response) response {
	switch reply.code {
	case http.StatusCreated:
		r.Verb = "create"
		p.recordUse(r)
	case http.StatusForbidden:
		r = r.withReply(reply)
		p.locked(func() {
			if !slices.Contains(p.forbidden, r) {
				p.forbidden = append(p.forbidden, r)
			}
		})
	}
	return reply
}
