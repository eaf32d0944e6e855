# This install has the parts that Kubebuilder gives a project, so that settle shake runs here with no flags.
namespace: widgets-system
resources: [../../../testdata/widget, manager.yaml, role.yaml, webhook.yaml]
