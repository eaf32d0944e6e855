package plane

import (
	"io"
	"net/url"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/settle-k8s/settle/cluster/internal/state"
)

// startEtcd starts a single member that listens only on a socket in a private folder. It returns
// before the member has elected itself: early requests wait.
func startEtcd(dir *state.Dir, log io.Writer) (*embed.Etcd, string, error) {
	socket, err := dir.EtcdSocket()
	if err != nil {
		return nil, "", err
	}
	address := url.URL{Scheme: "unix", Path: socket}

	config := embed.NewConfig()
	config.Dir = dir.File("etcd")
	config.ListenClientUrls = []url.URL{address}
	config.AdvertiseClientUrls = []url.URL{address}
	config.ListenPeerUrls = nil
	config.EnableGRPCGateway = false
	config.UnsafeNoFsync = dir.Temporary()
	// Even a lone member waits out an election timeout, by default up to a second.
	config.TickMs, config.ElectionMs = 40, 200
	// Entries are kept in memory for followers, of which there are none.
	config.SnapshotCatchUpEntries = 100
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(zapcore.NewCore(
		zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.AddSync(log), zap.ErrorLevel)))

	etcd, err := embed.StartEtcd(config)
	return etcd, "unix://" + socket, err
}
