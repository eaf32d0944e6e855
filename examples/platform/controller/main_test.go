package controller

import (
	"os"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle/settletest"
)

var (
	scheme  = runtime.NewScheme()
	cluster = settletest.New(settletest.Options{CRDPaths: []string{"../config"}, Scheme: scheme})
	// withRole gives a controller only the rights that the RBAC markers ask for.
	withRole settletest.RunOption
)

func TestMain(m *testing.M) {
	var role rbacv1.ClusterRole
	text, err := os.ReadFile("../config/role.yaml")
	utilruntime.Must(err)
	utilruntime.Must(yaml.Unmarshal(text, &role))
	utilruntime.Must(platformv1.AddToScheme(scheme))
	withRole = settletest.WithRules(role.Rules...)
	cluster.Main(m)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }
