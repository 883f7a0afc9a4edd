package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/template"
)

// RuleConditions says that a subject has more combinations of conditions than are tried.
const RuleConditions = "conditions"

// maxScenarios bounds the scenarios of one subject. Six independent conditions fit, in every combination.
const maxScenarios = 127

// examine applies a subject's rules as the stack would be deployed, with the parameters' defaults, and then as it
// could be. What fails only with other values, or only if no parent stack steps in, is no more than a warning.
func (s *stack) examine(sub subject) []report.Item {
	likely := s.explore(sub, world{defaults: s.defaults})
	if likely.hasError() && likely.usedOutput {
		strict := s.explore(sub, world{defaults: s.defaults, outputsUsed: true})
		for i := range likely.verdicts {
			if v := &likely.verdicts[i]; v.Severity == finding.Error && strict.find(v.key).Severity != finding.Error {
				v.Severity, v.Message = finding.Warning, v.Message+" Only a stack that takes this one's outputs could make up for that."
			}
		}
	}
	if s.defaults {
		likely.compare(s.explore(sub, world{}))
	}
	items := make([]report.Item, len(likely.verdicts))
	for i, v := range likely.verdicts {
		items[i] = v.item()
	}
	return items
}

// verdict is the worst that one point of a rule came to in any scenario.
type verdict struct {
	report.Item
	key  verdictKey
	when string // the conditions that lead to it
	note string
	// doubtful marks an error that counts as a warning, because it takes values which the template does not name.
	doubtful bool
}

type verdictKey struct {
	rule, subject, path string
	line, repeat        int
}

func (v verdict) item() report.Item {
	if v.when != "" {
		v.Message += " This happens when " + v.when + "."
	}
	v.Message += v.note
	return v.Item
}

// exploration is the outcome of a subject in all the scenarios of one world.
type exploration struct {
	verdicts   []verdict
	index      map[verdictKey]int
	usedOutput bool // some verdict counts on nobody using the template's outputs
}

func (x *exploration) find(key verdictKey) verdict {
	if i, found := x.index[key]; found {
		return x.verdicts[i]
	}
	return verdict{}
}

func (x *exploration) hasError() bool {
	return slices.ContainsFunc(x.verdicts, func(v verdict) bool { return v.Severity == finding.Error })
}

func rank(severity finding.Severity) int {
	return slices.Index([]finding.Severity{finding.Pass, finding.NotChecked, finding.Warning, finding.Error}, severity)
}

func (x *exploration) worsens(v verdict) bool { return rank(v.Severity) > rank(x.find(v.key).Severity) }

func (x *exploration) record(v verdict) {
	if i, found := x.index[v.key]; found {
		x.verdicts[i] = v
		return
	}
	x.index[v.key], x.verdicts = len(x.verdicts), append(x.verdicts, v)
}

// compare sets the outcome under the defaults beside the one in which every parameter is open.
func (x *exploration) compare(open *exploration) {
	for i := range x.verdicts {
		switch v, other := &x.verdicts[i], open.find(x.verdicts[i].key); {
		case !isFault(v.Item):
		case !isFault(other.Item):
			v.note = " This follows from the parameters' defaults; give --parameter if you deploy with other values."
		case v.when == "":
			v.when = other.when
		}
	}
	for _, v := range open.verdicts {
		if isFault(v.Item) && v.when != "" && !isFault(x.find(v.key).Item) {
			v.Severity, v.note = finding.Warning, " The parameters' defaults avoid it."
			x.record(v)
		}
	}
}

// trial is a scenario that waits to be tried.
type trial struct {
	assumed []template.Assumption
	asked   []template.Question // by the trial that led to it
}

// explore tries the scenarios with the fewest assumptions first. Making a fact unknown never adds a fault, so a
// fault that shows while conditions are still open is real. Other verdicts wait until none is.
func (s *stack) explore(sub subject, w world) *exploration {
	x := &exploration{index: map[verdictKey]int{}}
	trials, cut := []trial{{}}, false
	var outcomes [][]verdict // of the combinations that are tried to the end
	for i := 0; i < len(trials); i++ {
		current := trials[i]
		verdicts, read := s.scenario(w, current.assumed).try(sub)
		x.usedOutput = x.usedOutput || read.usedOutput
		next := current.next(read.questions, sub.local)
		if len(trials)+len(next) > maxScenarios {
			next, cut = nil, true
		}
		trials = append(trials, next...)
		if len(next) == 0 && !read.moot {
			outcomes = append(outcomes, verdicts)
		}
		for _, v := range verdicts {
			if (isFault(v.Item) || len(next) == 0) && x.worsens(v) {
				if isFault(v.Item) {
					v = s.qualify(sub, w, current.assumed, v)
				}
				if x.worsens(v) {
					x.record(v)
				}
			}
		}
	}
	x.settle(outcomes)
	if cut {
		x.record(verdict{key: verdictKey{rule: RuleConditions}, Item: s.itemAt(sub.resource.Key, finding.Finding{
			Rule: RuleConditions, Severity: finding.NotChecked, Subject: sub.resource.ID,
			Message: "It depends on more combinations of conditions than are tried, so some are not checked.",
			Fix:     "Settle the conditions with --parameter.",
		})})
	}
	return x
}

// qualify says when a fault happens, and doubts an error under values that nobody may deploy.
func (s *stack) qualify(sub subject, w world, assumed []template.Assumption, v verdict) verdict {
	needed := s.essential(sub, w, assumed, v)
	v.when = describe(needed)
	if v.Severity == finding.Error && !s.names(needed) && !s.names(assumed) {
		v.Severity, v.doubtful = finding.Warning, true
		v.note = " Give --parameter, or AllowedValues, to say which values you deploy with."
	}
	return v
}

// names reports whether the template itself names a combination as valid: besides choices among AllowedValues, it takes
// at most that one open value equals a literal.
func (s *stack) names(assumed []template.Assumption) bool {
	open, pinned := map[string]bool{}, false
	for _, a := range assumed {
		p := s.Parameter(strings.TrimSuffix(strings.TrimPrefix(a.Subject, "${"), "}"))
		literal := !strings.Contains(a.Object, "${")
		if !literal || p == nil || p.Node.Get("AllowedValues") == nil {
			open[a.Subject], pinned = true, pinned || a.Equal && literal
		}
	}
	return len(open) == 0 || len(open) == 1 && pinned
}

// settle ends the doubt about an error whose rule is broken in every combination.
func (x *exploration) settle(outcomes [][]verdict) {
	for i, v := range x.verdicts {
		escapes := func(outcome []verdict) bool {
			return !slices.ContainsFunc(outcome, func(o verdict) bool { return o.Rule == v.Rule && o.Severity == finding.Error })
		}
		if v.doubtful && !slices.ContainsFunc(outcomes, escapes) {
			x.verdicts[i].Severity, x.verdicts[i].note = finding.Error, ""
		}
	}
}

// next answers the first open question both ways, or for a local subject each question that is new.
func (t trial) next(questions []template.Question, local bool) []trial {
	var trials []trial
	for _, question := range questions {
		if local && slices.Contains(t.asked, question) {
			continue
		}
		for _, equal := range []bool{true, false} {
			trials = append(trials, trial{append(slices.Clip(t.assumed), template.Assumption{Question: question, Equal: equal}), questions})
		}
		if !local {
			break
		}
	}
	return trials
}

// essential drops the assumptions without which the fault shows all the same.
func (s *stack) essential(sub subject, w world, assumed []template.Assumption, fault verdict) []template.Assumption {
	for i := len(assumed) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(assumed), i, i+1)
		verdicts, _ := s.scenario(w, fewer).try(sub)
		if slices.ContainsFunc(verdicts, func(v verdict) bool { return v.key == fault.key && v.Severity == fault.Severity }) {
			assumed = fewer
		}
	}
	return assumed
}

// describe gives, for instance, `Stage is "live" (condition IsLive)`.
func describe(assumed []template.Assumption) string {
	clauses := make([]string, len(assumed))
	for i, a := range assumed {
		clauses[i] = fmt.Sprintf("%v (condition %s)", a, a.Condition)
	}
	return strings.Join(clauses, " and ")
}
