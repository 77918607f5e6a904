/* The table of versions: each gate, and the first and last minor version that enables it by
 * default. docs/versions.md describes the gates. */
#pragma once

enum {
    OLDEST_MINOR_VERSION = 31,
    DEFAULT_MINOR_VERSION = 34,
    NEWEST_MINOR_VERSION = 37,
};

/* GATE(member of struct features, name, first minor version, last minor version or 0) */
/* clang-format off */
#define FEATURE_LIST(GATE) \
    /* Upstream's gates. */ \
    GATE(job_managed_by, "JobManagedBy", 32, 0) \
    GATE(scheduler_queueing_hints, "SchedulerQueueingHints", 32, 0) \
    GATE(in_place_pod_vertical_scaling, "InPlacePodVerticalScaling", 33, 0) \
    GATE(scheduler_async_preemption, "SchedulerAsyncPreemption", 33, 0) \
    GATE(scheduler_pop_from_backoff_q, "SchedulerPopFromBackoffQ", 33, 0) \
    GATE(dynamic_resource_allocation, "DynamicResourceAllocation", 34, 0) \
    GATE(spread_selector_merge, "MatchLabelKeysInPodTopologySpreadSelectorMerge", 34, 0) \
    GATE(pod_level_resources, "PodLevelResources", 34, 0) \
    GATE(container_restart_rules, "ContainerRestartRules", 35, 0) \
    GATE(hpa_configurable_tolerance, "HPAConfigurableTolerance", 35, 0) \
    GATE(image_volume, "ImageVolume", 35, 0) \
    GATE(nominated_node_name_for_expectation, "NominatedNodeNameForExpectation", 35, 0) \
    GATE(opportunistic_batching, "OpportunisticBatching", 35, 0) \
    GATE(pod_topology_labels_admission, "PodTopologyLabelsAdmission", 35, 0) \
    GATE(dra_consumable_capacity, "DRAConsumableCapacity", 36, 0) \
    GATE(dra_device_binding_conditions, "DRADeviceBindingConditions", 36, 0) \
    GATE(dra_device_taints, "DRADeviceTaints", 36, 0) \
    GATE(dra_extended_resource, "DRAExtendedResource", 36, 0) \
    GATE(dra_partitionable_devices, "DRAPartitionableDevices", 36, 0) \
    GATE(in_place_pod_level_scaling, "InPlacePodLevelResourcesVerticalScaling", 36, 0) \
    GATE(in_place_init_container_scaling, "InPlacePodVerticalScalingInitContainers", 36, 0) \
    GATE(node_declared_features, "NodeDeclaredFeatures", 36, 0) \
    GATE(dra_device_taint_rules, "DRADeviceTaintRules", 37, 0) \
    GATE(dra_fractional_capacity_range, "DRAFractionalCapacityRange", 37, 0) \
    GATE(hpa_scale_to_zero, "HPAScaleToZero", 37, 0) \
    GATE(max_unavailable_stateful_set, "MaxUnavailableStatefulSet", 37, 0) \
    GATE(pod_level_resources_fix_defaulting, "PodLevelResourcesFixDefaulting", 37, 0) \
    GATE(storage_capacity_scoring, "StorageCapacityScoring", 37, 0) \
    GATE(volume_limit_scaling, "VolumeLimitScaling", 37, 0) \
    /* Changes that upstream made without a gate. */ \
    GATE(legacy_volume_limits, "LegacyVolumeLimits", 31, 31) \
    GATE(short_node_grace_period, "ShortNodeGracePeriod", 31, 31) \
    GATE(pre_filter_node_message, "PreFilterNodeMessage", 32, 0) \
    GATE(sidecars_in_fit_score, "SidecarsInFitScore", 32, 0) \
    GATE(balance_skips_best_effort, "BalanceSkipsBestEffort", 33, 0) \
    GATE(node_affinity_value_validation, "NodeAffinityValueValidation", 33, 0) \
    GATE(requeue_on_nomination_change, "RequeueOnNominationChange", 33, 0) \
    GATE(volume_affinity_message, "VolumeAffinityMessage", 33, 0) \
    GATE(exclusive_claim_message, "ExclusiveClaimMessage", 34, 0) \
    GATE(generic_taint_message, "GenericTaintMessage", 34, 0) \
    GATE(oversized_request_unresolvable, "OversizedRequestUnresolvable", 34, 0) \
    GATE(separate_error_backoff, "SeparateErrorBackoff", 34, 0) \
    GATE(sidecar_host_ports, "SidecarHostPorts", 34, 0) \
    GATE(stateful_set_min_ready_rollout, "StatefulSetMinReadyRollout", 34, 0) \
    GATE(deallocation_message, "DeallocationMessage", 34, 36) \
    GATE(loose_namespace_selector, "LooseNamespaceSelector", 34, 36) \
    GATE(deterministic_ties, "DeterministicTies", 35, 0) \
    GATE(dra_complete_pools, "DRACompletePools", 35, 0) \
    GATE(dra_scoring, "DRAScoring", 35, 0) \
    GATE(skip_terminating_victims, "SkipTerminatingVictims", 35, 0) \
    GATE(backoff_for_waiting_victims, "BackoffForWaitingVictims", 36, 0) \
    GATE(balance_scores_change, "BalanceScoresChange", 36, 0) \
    GATE(dra_all_subrequest_fix, "DRAAllSubrequestFix", 36, 0) \
    GATE(dra_timeout_error, "DRATimeoutError", 36, 0) \
    GATE(extended_affinity_hints, "ExtendedAffinityHints", 36, 0) \
    GATE(image_volume_locality, "ImageVolumeLocality", 36, 0) \
    GATE(in_tree_volume_limits, "InTreeVolumeLimits", 36, 0) \
    GATE(anti_affinity_hint_any_term, "AntiAffinityHintAnyTerm", 37, 0) \
    GATE(batch_rescoring, "BatchRescoring", 37, 0) \
    GATE(dra_all_includes_full_devices, "DRAAllIncludesFullDevices", 37, 0) \
    GATE(dra_detailed_selector_errors, "DRADetailedSelectorErrors", 37, 0) \
    GATE(dra_distinct_attribute_fix, "DRADistinctAttributeFix", 37, 0) \
    GATE(first_violated_budget_only, "FirstViolatedBudgetOnly", 37, 0) \
    GATE(gated_pod_nomination, "GatedPodNomination", 37, 0) \
    GATE(image_volume_threshold, "ImageVolumeThreshold", 37, 0) \
    GATE(node_name_first, "NodeNameFirst", 37, 0) \
    GATE(preemption_success_message, "PreemptionSuccessMessage", 37, 0) \
    GATE(resize_maximum_per_pod, "ResizeMaximumPerPod", 37, 0) \
    GATE(stateful_set_replaces_unavailable, "StatefulSetReplacesUnavailable", 37, 0)
/* clang-format on */
