"""A controller that keeps each Widget's text in a ConfigMap, written with the official Python client.

With --create-then-record it has a bug: it creates the child with a generated name, and then records that name in
the status. After a crash between the two writes, it creates a second child.
"""

import queue
import sys
import threading
import time
import traceback

from kubernetes import client, config, watch

WIDGETS = ("example.com", "v1", "default", "widgets")
CREATE_THEN_RECORD = "--create-then-record" in sys.argv

config.load_kube_config()
core, custom = client.CoreV1Api(), client.CustomObjectsApi()
changes = queue.Queue()


def reconcile(widget):
    name, data = widget["metadata"]["name"], {"text": widget["spec"]["text"]}
    owner = {"apiVersion": "example.com/v1", "kind": "Widget", "name": name, "uid": widget["metadata"]["uid"]}
    recorded = widget.get("status", {}).get("child")
    child_name = recorded if CREATE_THEN_RECORD else name
    children = core.list_namespaced_config_map("default").items
    child = next((c for c in children if c.metadata.name == child_name), None)
    if child is None:
        metadata = {"generateName": name + "-"} if CREATE_THEN_RECORD else {"name": name}
        child = core.create_namespaced_config_map("default", {"metadata": {**metadata, "ownerReferences": [owner]}, "data": data})
    elif child.data != data or [o.uid for o in child.metadata.owner_references or []] != [owner["uid"]]:
        child.data, child.metadata.owner_references = data, [owner]
        core.replace_namespaced_config_map(child_name, "default", child)
    if recorded != child.metadata.name:
        widget["status"] = {"child": child.metadata.name}
        custom.replace_namespaced_custom_object_status(*WIDGETS, name, widget)


def follow(list_function, *args):
    """Reports every change. A new watch starts with the present objects, so it makes up for missed events."""
    while True:
        try:
            changes.put(None)
            for _ in watch.Watch().stream(list_function, *args):
                changes.put(None)
        except Exception:
            traceback.print_exc()
            time.sleep(0.1)


threading.Thread(target=follow, args=(custom.list_namespaced_custom_object, *WIDGETS), daemon=True).start()
threading.Thread(target=follow, args=(core.list_namespaced_config_map, "default"), daemon=True).start()
while True:
    changes.get()
    try:
        for item in custom.list_namespaced_custom_object(*WIDGETS)["items"]:
            reconcile(item)
    except Exception:
        traceback.print_exc()
        time.sleep(0.1)
        changes.put(None)
