package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	protocols "k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"
	utilexec "k8s.io/utils/exec"
)

// command is the process at the far end of an exec.
type command func(stdin io.Reader, stdout, stderr io.Writer) (exitCode int)

// ExecInContainer implements [remotecommand.Executor].
func (c command) ExecInContainer(_ context.Context, _, _, _ string, _ []string, stdin io.Reader, stdout, stderr io.WriteCloser,
	_ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	if code := c(stdin, stdout, stderr); code != 0 {
		return utilexec.CodeExitError{Err: fmt.Errorf("exit code %d", code), Code: code}
	}
	return nil
}

// serveStreams connects the client of an exec to a command. The container runtimes' library speaks SPDY, and
// WebSocket up to version 4. In a cluster it is the API server that adds version 5.
func serveStreams(w http.ResponseWriter, r *http.Request, streams remotecommand.Options, run command) {
	if !wsstream.IsWebSocketRequestWithStreamCloseProtocol(r) {
		remotecommand.ServeExec(w, r, run, "", "", "", nil, &streams, 0, protocols.DefaultStreamCreationTimeout, protocols.SupportedStreamingProtocols)
		return
	}
	conn := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{protocols.StreamProtocolV5Name: {
		Binary: true,
		Channels: []wsstream.ChannelType{
			protocols.StreamStdIn:  wsstream.ReadChannel,
			protocols.StreamStdOut: wsstream.WriteChannel,
			protocols.StreamStdErr: wsstream.WriteChannel,
			protocols.StreamErr:    wsstream.WriteChannel,
			protocols.StreamResize: wsstream.IgnoreChannel,
		},
	}})
	_, channels, err := conn.Open(w, r)
	if err != nil {
		return // Open has answered the client.
	}
	defer conn.Close()
	status := metav1.Status{Status: metav1.StatusSuccess}
	if code := run(channels[protocols.StreamStdIn], channels[protocols.StreamStdOut], channels[protocols.StreamStdErr]); code != 0 {
		status = metav1.Status{
			Status: metav1.StatusFailure, Reason: protocols.NonZeroExitCodeReason,
			Message: fmt.Sprintf("command terminated with non-zero exit code: exit code %d", code),
			Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: protocols.ExitCodeCauseType, Message: strconv.Itoa(code)}}},
		}
	}
	_ = json.NewEncoder(channels[protocols.StreamErr]).Encode(status) // It fails only if the client has gone.
}
