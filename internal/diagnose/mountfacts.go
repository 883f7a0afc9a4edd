package diagnose

// Task is a task definition, and the place where its tasks run. A string that the definition leaves out is Known("").
type Task struct {
	Subject string // of every finding

	NetworkMode     Value
	Role            Value // the task role
	OS              Value // RuntimePlatform.OperatingSystemFamily
	Compatibilities List[Value]
	Volumes         List[Volume]
	MountPoints     List[MountPoint] // of all containers

	PlatformVersion Value         // of the Fargate service, if there is one
	Network         Endpoint      // the tasks' subnets and security groups
	DNS             DNS           // of the tasks' VPC
	ACLs            map[Value]ACL // by subnet id

	// Changing says that a stack is at work, so that what a sibling resource may yet supply is pending, not an error.
	Changing bool
	// Lagging says that reads may not yet show what was just created.
	Lagging bool
}

// DNS is how a VPC resolves names.
type DNS struct {
	VPC                Value
	Support, Hostnames Truth // the VPC's two attributes
	Amazon             Truth // its DHCP options name no resolver but Amazon's
}

// MountPoint is one container's use of a volume.
type MountPoint struct {
	Path     string // such as ContainerDefinitions[0].MountPoints[1]
	Volume   Value
	ReadOnly Truth
}

// Volume is a volume of any kind.
type Volume struct {
	Path string // such as Volumes[0]
	Name Value
	EFS  *EFSVolume // nil unless it is known to be on EFS
}

// EFSVolume is a volume's EFS configuration, with what it refers to.
type EFSVolume struct {
	FileSystem    FileSystem
	AccessPoint   AccessPoint // with none, its ID is Known("")
	RootDirectory Value
	TLS, IAM      Truth
	TLSPort       Fact[int] // 0 when it is left out
}

// FileSystem is an EFS file system.
type FileSystem struct {
	ID, ARN  Value
	Exists   Truth  // in this account and Region
	State    Value  // EFS's life-cycle state
	New      Truth  // created with the task definition, so probably empty
	Replica  Truth  // the read-only end of a replication
	OneZone  Truth  // if so, Location has the zone
	Location Subnet // only Zone and ZoneID

	Targets List[MountTarget] // without those that are being deleted or have failed

	// Policy is the policy document as decoded JSON, in which any part may be a Value. It is NoPolicy if there is
	// none, and nil if that is unknown.
	Policy any
}

// NoPolicy is the Policy of a file system that has none, and so is open to whoever reaches it.
type NoPolicy struct{}

// MountTarget is a file system's address in one zone.
type MountTarget struct {
	ID       Value
	Creating bool
	Subnet   Subnet
	Groups   List[SecurityGroup]
}

func (m MountTarget) String() string { return m.ID.String() }

// AccessPoint is an EFS access point.
type AccessPoint struct {
	ID, ARN    Value
	Exists     Truth
	State      Value
	FileSystem Value // its id

	Directory Value // RootDirectory.Path
	Creates   Truth // it has CreationInfo, which the next three come from
	OwnerUID  Fact[int]
	OwnerGID  Fact[int]
	Mode      Value // in octal
	// Unmade says that this access point is sure to be what makes the directory, as in a template that declares the
	// file system and no other access point on it.
	Unmade Truth

	ForcesUser Truth // it has a PosixUser, which the next two come from
	UID        Fact[int]
	GIDs       List[Fact[int]] // the primary group and the secondary ones
}

// given says whether an optional string is there. A parameter may be empty, but a resource's id never is.
func given(v Value) Truth { return v.Same(Known("")).Not() }

// isRoot says whether a directory is / or left out.
func isRoot(directory Value) Truth { return directory.Is("").Or(directory.Is("/")) }
