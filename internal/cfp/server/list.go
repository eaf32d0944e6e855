package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"github.com/settle-k8s/settle/internal/cfp"
)

// batch is how many records of a list with no limit are in memory at a time.
const batch = 500

type listRequest struct {
	Limit int    `query:"limit" minimum:"1" maximum:"1000" doc:"Return at most this many. By default, all."`
	After string `query:"after" doc:"Start after this ID."`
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
	size := cmp.Or(req.Limit, batch)
	records, next, err := c.page(ctx, req.After, size)
	if err != nil {
		return nil, c.problem(err)
	}
	reply := &listReply{}
	if req.Limit > 0 && next != "" {
		reply.Link = fmt.Sprintf(`<%s?limit=%d&after=%s>; rel="next"`, c.path, size, url.QueryEscape(next))
		next = ""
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

// page returns records and the ID that the next page starts after, which is empty at the end.
func (c collection[R]) page(ctx context.Context, after string, size int) (records []R, next string, err error) {
	records, err = c.list(ctx, after, size+1)
	if len(records) > size {
		return records[:size], c.id(records[size-1]), err
	}
	return records, "", err
}

// stream writes records, and all from next on, as one JSON array.
func (c collection[R]) stream(ctx context.Context, w io.Writer, records []R, next string) error {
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
		if next == "" {
			_, err := io.WriteString(w, "]\n")
			return err
		}
		var err error
		if records, next, err = c.page(ctx, next, batch); err != nil {
			return err
		}
	}
}
