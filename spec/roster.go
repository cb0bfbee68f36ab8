// Package spec reads an organisation's declarations: it evaluates the operator's
// CUE, checks it against the built-in schema and the organisation's rules, and
// returns plain Go values. It is the only package that imports CUE.
package spec

import (
	"encoding/json"
	"time"
	_ "time/tzdata" // org.timezone must mean the same on every machine.
)

// Roster is a whole organisation, with every default applied.
type Roster struct {
	// Loaded is when the reading of its files began, if that is known.
	Loaded time.Time `json:"-"`

	Org   Org             `json:"org"`
	Hosts map[string]Host `json:"hosts,omitempty"`
	Seats map[string]Seat `json:"seats,omitempty"`
	// Machines are empty for an organisation that lives on one.
	Machines map[string]Machine `json:"machines,omitempty"`
	// Squads are the declared ones as their folders are, or the confirmed ones as installed.
	Squads map[string]Squad `json:"squads,omitempty"`
	// Demotions are confirmed, but never declared.
	Demotions map[string]Demotion `json:"-"`
	Goals     map[string]Goal     `json:"goals,omitempty"`
	// Operators maps a name to the SSH public key of a further operator.
	Operators map[string]string `json:"operators,omitempty"`
	// Obligations are the declared ones, by id.
	Obligations map[string]Obligation `json:"obligations,omitempty"`
}

// Org holds the settings that apply to every seat.
type Org struct {
	Name     string `json:"name"`
	MaxSeats int    `json:"maxSeats"`
	MaxTurns int    `json:"maxTurns"`
	Branch   string `json:"branch,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	Dir      string `json:"dir"`
	Budget   Budget `json:"budget"`
	Sweep    Sweep  `json:"sweep"`
	// Notify is a shell command that the loop runs when a decision starts to wait.
	Notify      string    `json:"notify,omitempty"`
	Transcripts Retention `json:"transcripts"`
	// Standing lists the kinds of action that are confirmed in advance.
	Standing []string `json:"standing,omitempty"`
	// Checks are the shell commands that every candidate must pass.
	Checks    []string  `json:"checks,omitempty"`
	Workspace Workspace `json:"workspace,omitzero"`
	Landing   Landing   `json:"landing,omitzero"`
	// Remote is the git remote that candidates, landings and lockers go through.
	Remote string `json:"remote,omitempty"`
	// SyncEvery is how often each loop syncs the lockers. Zero is never.
	SyncEvery Duration `json:"syncEvery,omitzero"`
}

// Retention says how much of the transcripts is kept.
type Retention struct {
	Keep  Duration `json:"keep"`
	MaxMB int64    `json:"maxMB"`
}

// Location is the zone in which schedules and periods are reckoned.
func (o Org) Location() *time.Location {
	if zone, err := time.LoadLocation(o.Timezone); err == nil && o.Timezone != "" {
		return zone
	}
	return time.Local
}

// Options are a host's own settings. The core does not interpret them.
type Options map[string]json.RawMessage

// Host is a way to run agents.
type Host struct {
	Plugin  string          `json:"plugin"`
	Options Options         `json:"options,omitempty"`
	Tiers   map[Tier]string `json:"tiers,omitempty"`
	Family  string          `json:"family,omitempty"`
	Lane    string          `json:"lane,omitempty"`
	Env     []string        `json:"env,omitempty"`
	// Prices turn tokens into dollars, by model or by "default".
	Prices map[string]Price `json:"prices,omitempty"`
	// QuotaShare is how much of a subscription's quota the seats may use.
	QuotaShare float64 `json:"quotaShare,omitempty"`
	// Reports is what the plugin tells of spend, such as [ReportsTokens].
	Reports []string `json:"reports"`
	// Pins maps a platform to the checksum of the plugin's binary there.
	// A bundled plugin has none.
	Pins map[string]string `json:"pins,omitempty"`
}

// Seat is a named, lasting job.
type Seat struct {
	Role         Role              `json:"role,omitempty"`
	Duty         string            `json:"duty"`
	Reason       string            `json:"reason"`
	Host         string            `json:"host"`
	Tier         Tier              `json:"tier"`
	Model        string            `json:"model,omitempty"`
	Effort       string            `json:"effort,omitempty"`
	Family       string            `json:"family,omitempty"`
	Residency    Residency         `json:"residency"`
	Every        Duration          `json:"every,omitzero"`
	Cron         string            `json:"cron,omitempty"`
	Precondition string            `json:"precondition,omitempty"`
	Wake         Wake              `json:"wake,omitzero"`
	Owns         []string          `json:"owns,omitempty"`
	Grants       []string          `json:"grants,omitempty"`
	Reads        []string          `json:"reads,omitempty"`
	Tools        []string          `json:"tools"`
	MCP          map[string]Server `json:"mcp,omitempty"`
	ReportsTo    string            `json:"reportsTo,omitempty"`
	Receives     string            `json:"receives,omitempty"`
	Group        string            `json:"group,omitempty"`
	Squad        string            `json:"squad,omitempty"`
	Machine      string            `json:"machine,omitempty"`
	Needs        Resources         `json:"needs,omitzero"`
	Budget       Budget            `json:"budget,omitzero"`
	Timeout      Duration          `json:"timeout"`
	Sandbox      string            `json:"sandbox"`
	Options      Options           `json:"options,omitempty"`
	// Expires and WhileExists say for how long its reason holds.
	Expires     string `json:"expires,omitempty"`
	WhileExists string `json:"whileExists,omitempty"`
	// Desk is "fresh" if a seat that returns is not to get its archived desk back.
	Desk string `json:"desk,omitempty"`
	// Charter is the operator's own instructions, and CharterFile their source if
	// they were not written in place.
	Charter     string `json:"charter,omitempty"`
	CharterFile string `json:"charterFile,omitempty"`
	// Links and Rooms are this seat's share of the roster's links and rooms.
	Links []string `json:"links,omitempty"`
	Rooms []string `json:"rooms,omitempty"`
}

// Confined reports whether the seat's runs are confined.
func (s Seat) Confined() bool { return s.Sandbox != "off" }

// Wake lists the changes that wake a seat, besides messages.
type Wake struct {
	Paths    []string `json:"paths,omitempty"`
	Branches []string `json:"branches,omitempty"`
}

// Any reports whether there is anything to watch.
func (w Wake) Any() bool { return len(w.Paths)+len(w.Branches) > 0 }

// Server is an MCP server that a seat may use.
type Server struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
}

// Residency says when a seat is awake.
type Residency string

// The residencies.
const (
	Resident  Residency = "resident"
	OnWake    Residency = "on-wake"
	Scheduled Residency = "scheduled"
	OnDemand  Residency = "on-demand"
)

// Tier is a model's strength, from T1, the strongest, to T4, the cheapest.
type Tier string

// The tiers.
const (
	T1 Tier = "T1"
	T2 Tier = "T2"
	T3 Tier = "T3"
	T4 Tier = "T4"
)

// Role is a choice from the menu of jobs. It sets defaults and rules.
type Role string

// The roles.
const (
	Main      Role = "main"
	Liaison   Role = "liaison"
	Scribe    Role = "scribe"
	Architect Role = "architect"
	Builder   Role = "builder"
	Reviewer  Role = "reviewer"
	Verifier  Role = "verifier"
	Librarian Role = "librarian"
	Watch     Role = "watch"
)

// Defaults returns the tier and residency of a seat that declares neither.
func (r Role) Defaults() (Tier, Residency) {
	switch r {
	case Main, Liaison:
		return T1, Resident
	case Architect, Reviewer:
		return T1, OnDemand
	case Librarian:
		return T3, OnWake
	case Scribe:
		return T4, OnWake
	case Watch:
		return T4, Scheduled
	default:
		return T2, OnDemand
	}
}
