need_kubeadm() {
    [ -f "$manifest" ] || stop "There is no $manifest. Run this on each control-plane node of kubeadm."
    export KUBECONFIG=${KUBECONFIG:-/etc/kubernetes/admin.conf}
    kubectl get namespace default >/dev/null || stop "kubectl cannot reach the cluster."
}

from_manifest() {
    kubectl patch --local -f "$manifest" --type=merge -p '{}' -o "jsonpath={.spec.containers[0].$1}"
}

# check_version FIRST LAST. Other versions score nodes differently, so the weights do not hold there.
check_version() {
    local minor
    minor=$(from_manifest image | sed -n 's/.*:v1\.\([0-9]*\).*/\1/p')
    [ "${minor:-0}" -ge "$1" ] && [ "${minor:-0}" -le "$2" ] ||
        stop "The weights are for Kubernetes 1.$1 to 1.$2, and this runs $(from_manifest image)."
}

# use_configuration CONTENT. The kubelet restarts the scheduler when its manifest changes.
use_configuration() {
    local file=${manifest%/*/*}/server-commons-scheduler.yaml first=/spec/containers/0
    [[ $(from_manifest command)$(from_manifest args) != *--config* ]] ||
        stop "The scheduler has a configuration already. Merge the weights into that file."
    [[ $(from_manifest command) == *--kubeconfig=/etc/kubernetes/scheduler.conf* ]] ||
        stop "The scheduler does not use /etc/kubernetes/scheduler.conf, as the configuration would."
    write_file "$file" "$1"
    write_file "$manifest" "$(kubectl patch --local -f "$manifest" --type=json -o yaml -p "
        [{op: add, path: $first/command/-, value: '--config=$file'},
         {op: add, path: $first/volumeMounts/-, value: {name: weights, mountPath: $file, readOnly: true}},
         {op: add, path: /spec/volumes/-, value: {name: weights, hostPath: {path: $file, type: File}}}]")"
}

# The scheduler answers a pod that fits no node, so nothing has to be run.
measure_scheduler() {
    local pod=server-commons-check-$$ answer=""
    judge "The running scheduler must have been started with the weights." \
        [ -n "$(pgrep -f '^[^ ]*kube-scheduler .*--config=.*server-commons-scheduler.yaml')" ]
    kubectl run -q $pod --image=none --overrides='{"spec": {"nodeSelector": {"server-commons": "none"}}}' >/dev/null
    kubectl wait --for=condition=PodScheduled=false --timeout=60s pod/$pod >/dev/null 2>&1 && answer=yes
    kubectl delete --wait=false pod/$pod >/dev/null
    judge "The scheduler must answer a new pod within a minute." [ -n "$answer" ]
}
