package state

// Aim is a goal, one of its blueprints, or a part of one.
type Aim struct {
	ID       string  `json:"id"`
	Kind     AimKind `json:"kind"`
	Parent   string  `json:"parent,omitempty"`
	Title    string  `json:"title"`
	DoneWhen string  `json:"doneWhen,omitempty"`
	// Needs are the parts and requests that must land before a part starts.
	Needs     []string `json:"needs,omitempty"`
	Author    string   `json:"author"`
	Declared  bool     `json:"declared,omitempty"`
	Withdrawn bool     `json:"withdrawn,omitempty"`
}

// AimKind is a sort of aim.
type AimKind string

// The kinds of aim.
const (
	Goal      AimKind = "goal"
	Blueprint AimKind = "blueprint"
	Part      AimKind = "part"
)

// SaveAim adds an aim or replaces the one that has its id. One with no id is given one.
func (tx *Tx) SaveAim(a Aim) Aim {
	if a.ID == "" {
		a.ID = tx.newID("aims", string(a.Kind[:1])+"-")
	}
	tx.exec(`INSERT INTO aims (id, parent, body) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET body = $3`, a.ID, a.Parent, encode(tx, a))
	return a
}

// Aim returns one aim, if it exists.
func (tx *Tx) Aim(id string) (Aim, bool) {
	return first(tx, jsonColumn[Aim], `SELECT body FROM aims WHERE id = $1`, id)
}

// Aims returns the aims directly below one, or for "" the goals, oldest first.
func (tx *Tx) Aims(parent string) []Aim {
	return all(tx, jsonColumn[Aim], `SELECT body FROM aims WHERE parent = $1 ORDER BY seq`, parent)
}

// AimIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) AimIDs(prefix string) []string { return tx.matching("aims", prefix) }
