package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/settle-k8s/settle/internal/cfp"
)

// batch is how many records of a list with no limit are in memory at a time.
const batch = 500

type listRequest struct {
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" doc:"Return at most this many. By default, all."`
	After   string `query:"after" doc:"Start after this ID."`
	Speaker string `query:"speaker" doc:"Return only the proposals of this speaker. No effect on speakers."`
}

type listReply struct {
	Link string `header:"Link" doc:"With a limit, the next page if there is one."`
	Body func(huma.Context)
}

// serveList answers with a bare array. Paging is in the query and the Link header, where older clients do not look.
func (c collection[R]) serveList(ctx context.Context, req *listRequest) (*listReply, error) {
	if req.After != "" && !cfp.ValidID(req.After) {
		return nil, huma.Error400BadRequest("after must be the ID of a " + c.noun)
	}
	records, next, err := c.page(ctx, *req)
	if err != nil {
		return nil, c.problem(err)
	}
	reply := &listReply{}
	if req.Limit > 0 && next != nil {
		query := url.Values{"limit": {strconv.Itoa(next.Limit)}, "after": {next.After}}
		if next.Speaker != "" {
			query.Set("speaker", next.Speaker)
		}
		reply.Link = fmt.Sprintf(`<%s?%s>; rel="next"`, c.path, query.Encode())
		next = nil
	}
	reply.Body = func(out huma.Context) {
		out.SetHeader("Content-Type", "application/json")
		if err := c.stream(ctx, out.BodyWriter(), records, next); err != nil {
			c.log.Warn("A list was cut short", "collection", c.path, "error", err)
			panic(http.ErrAbortHandler) // The status is sent; only a broken connection can tell the client.
		}
	}
	return reply, nil
}

// page returns records, and the request for the next page if there is one.
func (c collection[R]) page(ctx context.Context, req listRequest) (records []R, next *listRequest, err error) {
	size := cmp.Or(req.Limit, batch)
	req.Limit = size + 1
	if records, err = c.list(ctx, req); len(records) <= size {
		return records, nil, err
	}
	req.Limit, req.After = size, c.id(records[size-1])
	return records[:size], &req, err
}

// stream writes records, and all from next on, as one JSON array.
func (c collection[R]) stream(ctx context.Context, w io.Writer, records []R, next *listRequest) error {
	separator := ""
	if _, err := io.WriteString(w, "["); err != nil {
		return err
	}
	for {
		for _, record := range records {
			data, err := json.Marshal(record)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(w, "%s%s", separator, data); err != nil {
				return err
			}
			separator = ","
		}
		if next == nil {
			_, err := io.WriteString(w, "]\n")
			return err
		}
		var err error
		if records, next, err = c.page(ctx, *next); err != nil {
			return err
		}
	}
}
