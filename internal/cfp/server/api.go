package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/store"
)

func registerAPI(mux *http.ServeMux, db *store.Store, log *slog.Logger) {
	config := huma.DefaultConfig("Call for papers", "1")
	config.CreateHooks = nil // They would add a $schema key to every reply.
	config.DocsPath, config.SchemasPath = "", ""
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}, {}}
	api := humago.New(mux, config)

	collection[cfp.Speaker]{
		api: api, log: log, noun: "speaker", path: cfp.SpeakersPath,
		id: func(s cfp.Speaker) string { return s.ID },
		list: func(ctx context.Context, q listRequest) ([]cfp.Speaker, error) {
			return db.Speakers(ctx, q.After, q.Limit)
		},
		get:    db.Speaker,
		create: db.CreateSpeaker,
		update: func(ctx context.Context, s cfp.Speaker, _ bool) (cfp.Speaker, error) { return db.UpdateSpeaker(ctx, s) },
		remove: func(ctx context.Context, id string, _ bool) error { return db.DeleteSpeaker(ctx, id) },
	}.register()
	collection[cfp.Proposal]{
		api: api, log: log, noun: "proposal", path: cfp.ProposalsPath,
		id: func(p cfp.Proposal) string { return p.ID },
		list: func(ctx context.Context, q listRequest) ([]cfp.Proposal, error) {
			if q.Speaker != "" {
				return db.ProposalsOf(ctx, q.Speaker, q.After, q.Limit)
			}
			return db.Proposals(ctx, q.After, q.Limit)
		},
		get:    db.Proposal,
		create: db.CreateProposal,
		update: db.UpdateProposal,
		remove: db.DeleteProposal,
	}.register()
}

// collection serves the five operations on one kind of record.
type collection[R any] struct {
	api        huma.API
	log        *slog.Logger
	noun, path string

	id     func(R) string
	list   func(ctx context.Context, q listRequest) ([]R, error)
	get    func(ctx context.Context, id string) (R, error)
	create func(ctx context.Context, record R) (R, error)
	update func(ctx context.Context, record R, force bool) (R, error)
	remove func(ctx context.Context, id string, force bool) error
}

// Bodies are taken raw, since clients send JSON under any Content-Type.
type (
	getRequest struct {
		ID string `path:"id"`
	}
	createRequest struct {
		RawBody []byte
	}
	updateRequest struct {
		ID      string `path:"id"`
		Force   bool   `query:"force" doc:"Replace a final proposal. No effect on a speaker."`
		RawBody []byte
	}
	deleteRequest struct {
		ID    string `path:"id"`
		Force bool   `query:"force" doc:"Withdraw a final proposal. No effect on a speaker."`
	}
	reply[R any] struct {
		Body R
	}
)

func (c collection[R]) register() {
	item := c.path + "/{id}"
	huma.Register(c.api, c.operation("list", http.MethodGet, c.path), c.serveList)
	huma.Register(c.api, c.operation("create", http.MethodPost, c.path, 400, 409, 413), c.serveCreate)
	huma.Register(c.api, c.operation("get", http.MethodGet, item, 404), c.serveGet)
	huma.Register(c.api, c.operation("update", http.MethodPut, item, 400, 404, 409, 413), c.serveUpdate)
	huma.Register(c.api, c.operation("delete", http.MethodDelete, item, 404, 409), c.serveDelete)

	// huma cannot know what the raw bodies and the streamed list hold.
	doc := c.api.OpenAPI()
	record := doc.Components.Schemas.Schema(reflect.TypeFor[R](), true, "")
	asJSON := func(s *huma.Schema) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{"application/json": {Schema: s}}
	}
	doc.Paths[c.path].Post.RequestBody.Content = asJSON(record)
	doc.Paths[item].Put.RequestBody.Content = asJSON(record)
	doc.Paths[c.path].Get.Responses["200"].Content = asJSON(&huma.Schema{Type: huma.TypeArray, Items: record})
}

func (c collection[R]) operation(verb, method, path string, refusals ...int) huma.Operation {
	return huma.Operation{
		OperationID: verb + "-" + c.noun, Method: method, Path: path, Tags: []string{c.noun + "s"},
		Errors:       append(refusals, http.StatusUnauthorized, http.StatusTooManyRequests),
		MaxBodyBytes: maxBody, SkipValidateBody: true,
		DefaultStatus: http.StatusOK, // The tutorial's clients take 201 and 204 for failures.
	}
}

func (c collection[R]) serveGet(ctx context.Context, req *getRequest) (*reply[R], error) {
	return c.reply(c.get(ctx, req.ID))
}

func (c collection[R]) serveCreate(ctx context.Context, req *createRequest) (*reply[R], error) {
	record, err := decode[R](req.RawBody)
	if err != nil {
		return nil, err
	}
	return c.reply(c.create(ctx, record))
}

func (c collection[R]) serveUpdate(ctx context.Context, req *updateRequest) (*reply[R], error) {
	record, err := decode[R](req.RawBody)
	if err != nil {
		return nil, err
	}
	if id := c.id(record); cfp.Key(id) != req.ID {
		return nil, huma.Error400BadRequest(fmt.Sprintf("ID is %.400q in the body and %.400q in the path: make them agree", id, req.ID))
	}
	return c.reply(c.update(ctx, record, req.Force))
}

func (c collection[R]) serveDelete(ctx context.Context, req *deleteRequest) (*struct{}, error) {
	return nil, c.problem(c.remove(ctx, req.ID, req.Force))
}

func (c collection[R]) reply(record R, err error) (*reply[R], error) {
	return &reply[R]{record}, c.problem(err)
}

// problem turns the store's error into the reply. The cause of a failure goes to the log only.
func (c collection[R]) problem(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cfp.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, cfp.ErrConflict):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, cfp.ErrInvalid):
		return huma.Error400BadRequest(err.Error())
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return huma.Error503ServiceUnavailable("the database did not answer in time")
	}
	c.log.Error("The database failed", "collection", c.path, "error", err)
	return huma.Error500InternalServerError("the database failed: see the server's log")
}

// decode matches keys in any letter case. It refuses unknown ones, whose values would be lost.
func decode[R any](body []byte) (record R, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&record)
	if err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows the first")
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return record, huma.Error400BadRequest(fmt.Sprintf("%s must be a %s, not a JSON %s", mismatch.Field, mismatch.Type.Name(), mismatch.Value))
	}
	if err != nil {
		return record, huma.Error400BadRequest(fmt.Sprintf("the body must be one JSON object as in /openapi.json: %.200s", strings.TrimPrefix(err.Error(), "json: ")))
	}
	return record, nil
}
