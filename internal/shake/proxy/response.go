package proxy

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type response struct {
	code   int
	header http.Header
	body   []byte
}

// send passes a request on to the server, and reads the whole answer.
func (p *Proxy) send(out *http.Request, request Request) response {
	reply, err := p.transport.RoundTrip(out)
	if err != nil {
		return failure(http.StatusBadGateway, err.Error())
	}
	return p.recordAccess(request, readAll(reply))
}

func readAll(reply *http.Response) response {
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return failure(http.StatusBadGateway, err.Error())
	}
	return response{reply.StatusCode, reply.Header, body}
}

func (r response) writeTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.code)
	_, _ = w.Write(r.body)
}

func refuse(w http.ResponseWriter, code int, message string) { failure(code, message).writeTo(w) }

func failure(code int, message string) response {
	status := apierrors.NewGenericServerResponse(code, "", Request{}.Resource.GroupResource(), "", "", 0, false).ErrStatus
	status.Kind, status.APIVersion, status.Message = "Status", "v1", message
	if code == http.StatusGone {
		status.Reason = metav1.StatusReasonExpired
	}
	body, _ := json.Marshal(status) // It holds only strings and numbers.
	return response{code, http.Header{"Content-Type": {"application/json"}}, body}
}
