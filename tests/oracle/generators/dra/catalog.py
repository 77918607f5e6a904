"""The drivers, device models and selectors that drafts use."""

GPU_DRIVER, NIC_DRIVER = "gpu.nvidia.com", "dra.net"
FABRIC_DRIVER, LICENSE_DRIVER = "fabric.example.com", "license.example.com"
MIG_CLASS, RDMA_CLASS, LATE_CLASS = "mig.nvidia.com", "rdma.dra.net", "late.example.com"
PCIE_ROOT = "resource.kubernetes.io/pcieRoot"
FINALIZER = "resource.kubernetes.io/delete-protection"
NAMESPACES = ["default", "ml"]
RACKS = ["r1", "r2", "r3"]

# Product name, architecture, compute capability, memory, multiprocessors.
GPU_MODELS = [
    ("NVIDIA A100-SXM4-40GB", "Ampere", "8.0.0", "40Gi", "108"),
    ("NVIDIA A100-SXM4-80GB", "Ampere", "8.0.0", "80Gi", "108"),
    ("NVIDIA H100 80GB HBM3", "Hopper", "9.0.0", "81559Mi", "132"),
    ("NVIDIA L4", "Ada Lovelace", "8.9.0", "23034Mi", "58"),
    ("Tesla T4", "Turing", "7.5.0", "15Gi", "40"),
]
MIG_PROFILES = {
    "1g.5gb": ("4864Mi", "14"),
    "2g.10gb": ("9856Mi", "28"),
    "3g.20gb": ("19968Mi", "42"),
}

GPU, GPU_CAPACITY = f"device.attributes['{GPU_DRIVER}']", f"device.capacity['{GPU_DRIVER}']"
NIC, FABRIC = f'device.attributes["{NIC_DRIVER}"]', f'device.attributes["{FABRIC_DRIVER}"]'
CLASS_SELECTORS = {
    GPU_DRIVER: [f"device.driver == '{GPU_DRIVER}' && {GPU}.type == 'gpu'"],
    MIG_CLASS: [f"device.driver == '{GPU_DRIVER}' && {GPU}.type == 'mig'"],
    NIC_DRIVER: [f'device.driver == "{NIC_DRIVER}"'],
    RDMA_CLASS: [f'device.driver == "{NIC_DRIVER}"', f"{NIC}.rdma"],
    FABRIC_DRIVER: [f"has({FABRIC}.kind)"],
    LICENSE_DRIVER: ['device.driver.startsWith("license.")'],
}
NIC_SELECTORS = [
    f"{NIC}.rdma == true",
    f"!{NIC}.rdma",
    f"{NIC}.mtu >= 8896",
    f'{NIC}.ifName.endsWith("rdma0")',
    f'{NIC}.ifName.startsWith("gpu") && int({NIC}.ifName.substring(3, 4)) < 2',
    f'has({NIC}.cloudNetwork) && {NIC}.cloudNetwork.contains("storage")',
    f'{NIC}.?cloudNetwork.orValue("none") != "storage-net-1"',
    f"{NIC}.numaNode in [0, 2]",
    f'device.capacity["{NIC_DRIVER}"].bandwidth.compareTo(quantity("100G")) >= 0',
]
REQUEST_SELECTORS = {
    GPU_DRIVER: [
        f"{GPU}.productName.lowerAscii().matches('^.*a100.*$')",
        f"{GPU}.productName.matches('[AH]100')",
        f"{GPU}.productName != 'Tesla T4'",
        f"{GPU}.architecture in ['Ampere', 'Hopper']",
        f"{GPU}.architecture == 'Turing' ||\n{GPU}.architecture == 'Ada Lovelace'\n",
        f"{GPU}.index % 2 == 0",
        f"{GPU}.index <= 2",
        f"!({GPU}.index == 0)",
        f"{GPU}.cudaComputeCapability.compareTo(semver('8.0.0')) >= 0",
        f"{GPU}.cudaComputeCapability.major() < 9",
        f"{GPU}.driverVersion.isGreaterThan(semver('550.9.0'))",
        f"{GPU_CAPACITY}.memory.compareTo(quantity('40Gi')) >= 0",
        f"{GPU_CAPACITY}.memory.isGreaterThan(quantity('20G'))",
        f"{GPU_CAPACITY}.memory.isLessThan(quantity('80Gi'))",
        f"{GPU_CAPACITY}.multiprocessors.asInteger() > 50",
        f"has({GPU}.cliqueId)",
        f"!('cliqueId' in {GPU}) || {GPU}.cliqueId == 'clique-1'",
        f"{GPU}.cliqueId != 'clique-0' || {GPU}.architecture != 'Hopper'",
        f"cel.bind(gpu, {GPU}, gpu.architecture == 'Hopper'"
        " ? gpu.index < 4 : gpu['brand'] == 'Nvidia')",
        f"['A100', 'L4'].exists(model, {GPU}.productName.contains(model))",
        "device.attributes['resource.kubernetes.io'].pcieRoot == 'pci0000:00'",
    ],
    MIG_CLASS: [
        f"{GPU}.profile == '1g.5gb'",
        f"{GPU}.profile == '2g.10gb'",
        f"{GPU}.profile.split('.')[0] != '1g'",
        f'{GPU_CAPACITY}.multiprocessors.isGreaterThan(quantity("20"))',
        f"{GPU_CAPACITY}.memory.isLessThan(quantity('10Gi'))",
    ],
    NIC_DRIVER: NIC_SELECTORS,
    RDMA_CLASS: NIC_SELECTORS[2:],
    FABRIC_DRIVER: [
        f'{FABRIC}.kind == "fpga"',
        f'device.capacity["{FABRIC_DRIVER}"].memory == quantity("16384Mi")',
    ],
    LICENSE_DRIVER: [f'device.attributes["{LICENSE_DRIVER}"].tier != "basic"'],
}
