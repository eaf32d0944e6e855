// Package v1 holds RedisFailover: Redis with one master, replicas and Sentinel.
// It accepts the manifests of spotahome/redis-operator.
//
// +kubebuilder:object:generate=true
// +groupName=databases.spotahome.com
// +groupGoName=Databases
package v1
