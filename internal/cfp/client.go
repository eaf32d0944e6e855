package cfp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	// maxRecord is far above the largest valid record.
	maxRecord = 1 << 20
	// maxList is for the tutorial's server, which neither filters nor pages.
	maxList = 64 << 20
)

// Client talks to cfp-server, or to the KubeCon tutorial's server, whose irregular replies it evens out.
// It neither retries nor times out: that is up to the caller and its context.
type Client struct {
	Speakers  Collection[Speaker]
	Proposals Collection[Proposal]
}

// NewClient returns a client for the service at baseURL. tokenFile may be empty.
func NewClient(baseURL, tokenFile string) (*Client, error) {
	if tokenFile == "" {
		return NewClientWithToken(baseURL, func() (string, error) { return "", nil })
	}
	if _, err := ReadToken(tokenFile); err != nil {
		return nil, err
	}
	return NewClientWithToken(baseURL, func() (string, error) { return ReadToken(tokenFile) })
}

// NewClientWithToken returns a client that calls token before each request. An empty token is not sent.
func NewClientWithToken(baseURL string, token func() (string, error)) (*Client, error) {
	u, err := url.Parse(baseURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		// The URL is not repeated, since it may hold a password.
		return nil, errors.New("the CFP URL must look like http://HOST:PORT, with no user, password or query")
	}
	c := &connection{base: strings.TrimRight(baseURL, "/"), token: token, http: &http.Client{
		// Following a redirect would turn a write into a GET that seems to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	return &Client{
		Speakers:  Collection[Speaker]{c, SpeakersPath, "speaker", func(s Speaker) string { return s.ID }},
		Proposals: Collection[Proposal]{c, ProposalsPath, "proposal", func(p Proposal) string { return p.ID }},
	}, nil
}

// ProposalsOf returns the proposals that name the speaker.
func (c *Client) ProposalsOf(ctx context.Context, speakerID string) ([]Proposal, error) {
	proposals, err := c.Proposals.list(ctx, "?speaker="+url.QueryEscape(speakerID))
	if e, ok := errors.AsType[*replyError](err); ok && e.status == http.StatusInternalServerError {
		// That is the tutorial's server before its first proposal. If it is ours that
		// failed, its foreign key still keeps a speaker who has proposals.
		return nil, nil
	}
	return slices.DeleteFunc(proposals, func(p Proposal) bool { return Key(p.SpeakerID) != Key(speakerID) }), err
}

// Collection is the speakers or the proposals. Its errors wrap ErrNotFound, ErrConflict
// or ErrInvalid if the service refused for that reason.
type Collection[R Speaker | Proposal] struct {
	conn *connection
	path string
	noun string
	id   func(R) string
}

// Get returns a record, or nil if there is none.
func (c Collection[R]) Get(ctx context.Context, id string) (*R, error) {
	record, err := c.exchange(ctx, http.MethodGet, c.item(id), id, nil)
	if errors.Is(err, ErrNotFound) {
		return nil, c.confirmAbsent(ctx, id, err)
	}
	return record, err
}

// Create adds a record and returns it as stored.
func (c Collection[R]) Create(ctx context.Context, record R) (*R, error) {
	return c.exchange(ctx, http.MethodPost, c.path, c.id(record), &record)
}

// Update replaces a record and returns it as stored.
func (c Collection[R]) Update(ctx context.Context, record R) (*R, error) {
	return c.exchange(ctx, http.MethodPut, c.item(c.id(record)), c.id(record), &record)
}

// Delete removes a record. One that is already gone counts as removed.
func (c Collection[R]) Delete(ctx context.Context, id string) error {
	_, err := c.conn.do(ctx, http.MethodDelete, c.item(id), nil, maxRecord)
	if errors.Is(err, ErrNotFound) {
		return c.confirmAbsent(ctx, id, err)
	}
	return err
}

// confirmAbsent returns nil if notFound proves that there is no such record. A gateway with no route, and
// a wrong base URL, answer 404 too. So either the reply names the record in a CFP's words, or the
// collection must answer as a CFP does and lack the record.
func (c Collection[R]) confirmAbsent(ctx context.Context, id string, notFound error) error {
	if e, ok := errors.AsType[*replyError](notFound); ok && e.saysMissing(c.noun, Key(id)) {
		return nil
	}
	records, err := c.list(ctx, "")
	if _, broken := errors.AsType[*unreachable](err); broken {
		return err
	}
	if err != nil || slices.ContainsFunc(records, func(r R) bool { return Key(c.id(r)) == Key(id) }) {
		return fmt.Errorf("%s%s says that the %s is not found, but does not answer as a CFP does: check the CFP's URL, and any gateway before it", c.conn.base, c.path, c.noun)
	}
	return nil
}

func (c Collection[R]) list(ctx context.Context, query string) ([]R, error) {
	reply, err := c.conn.do(ctx, http.MethodGet, c.path+query, nil, maxList)
	if err != nil {
		return nil, err
	}
	var records []R
	if json.Unmarshal(reply, &records) != nil || slices.ContainsFunc(records, func(r R) bool { return c.id(r) == "" }) {
		return nil, fmt.Errorf("the CFP answered GET %s with something other than a list", c.path)
	}
	return records, nil
}

func (c Collection[R]) item(id string) string { return c.path + "/" + url.PathEscape(Key(id)) }

func (c Collection[R]) exchange(ctx context.Context, method, path, id string, send *R) (*R, error) {
	var body []byte
	if send != nil {
		var err error
		if body, err = json.Marshal(send); err != nil {
			return nil, err
		}
	}
	reply, err := c.conn.do(ctx, method, path, body, maxRecord)
	if err != nil {
		return nil, err
	}
	var record R
	if json.Unmarshal(reply, &record) != nil || Key(c.id(record)) != Key(id) {
		return nil, fmt.Errorf("the CFP answered %s %s with something other than that record", method, path)
	}
	return &record, nil
}

type connection struct {
	base  string
	token func() (string, error)
	http  *http.Client
}

func (c *connection) do(ctx context.Context, method, path string, body []byte, maxReply int64) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	token, err := c.token()
	if err != nil {
		return nil, err
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, &unreachable{c.base, err}
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return nil, &unreachable{c.base, err}
	}
	if resp.StatusCode/100 == 2 {
		return reply, nil
	}
	if token != "" {
		reply = bytes.ReplaceAll(reply, []byte(token), []byte("[token]"))
	}
	return nil, newReplyError(resp, reply)
}
