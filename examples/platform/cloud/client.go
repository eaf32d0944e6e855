// Package cloud is a made-up storage service and its client. Like many real ones, it assigns
// the IDs itself, and takes any number of buckets of one name. It knows nothing of Kubernetes.
package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
)

// Bucket is a place for files.
type Bucket struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Versioned bool   `json:"versioned"`
}

// Client calls the service for the account that the token opens.
type Client struct{ URL, Token string }

// Get returns the bucket with this ID, or nil.
func (c Client) Get(ctx context.Context, id string) (*Bucket, error) {
	return first(call[[]Bucket](ctx, c, http.MethodGet, "?id="+url.QueryEscape(id), nil))
}

// Find returns a bucket with this name, or nil.
func (c Client) Find(ctx context.Context, name string) (*Bucket, error) {
	return first(call[[]Bucket](ctx, c, http.MethodGet, "?name="+url.QueryEscape(name), nil))
}

// List returns all buckets of the account.
func (c Client) List(ctx context.Context) ([]Bucket, error) {
	return call[[]Bucket](ctx, c, http.MethodGet, "", nil)
}

// Create makes a bucket, and returns it with its ID.
func (c Client) Create(ctx context.Context, want Bucket) (*Bucket, error) {
	return call[*Bucket](ctx, c, http.MethodPost, "", &want)
}

// Update gives a bucket the settings of another.
func (c Client) Update(ctx context.Context, have, want Bucket) (*Bucket, error) {
	return call[*Bucket](ctx, c, http.MethodPut, "?id="+url.QueryEscape(have.ID), &want)
}

// Delete removes the bucket with this ID, if there is one.
func (c Client) Delete(ctx context.Context, id string) error {
	_, err := call[[]Bucket](ctx, c, http.MethodDelete, "?id="+url.QueryEscape(id), nil)
	return err
}

func first(buckets []Bucket, err error) (*Bucket, error) {
	if len(buckets) == 0 {
		return nil, err
	}
	return &buckets[0], err
}

func call[Reply any](ctx context.Context, c Client, method, query string, bucket *Bucket) (reply Reply, err error) {
	body, err := json.Marshal(bucket)
	if err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+"/buckets"+query, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("the service answers %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}
