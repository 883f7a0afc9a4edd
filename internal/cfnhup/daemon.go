package cfnhup

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/cfn-ecs/internal/finding"
)

// The rules on how the helpers are installed and started.
const (
	RulePath    = "cfn-hup-path"
	RuleUnit    = "cfn-hup-unit"
	RuleRelease = "cfn-hup-release"
)

func (c *checker) checkPaths() {
	calls := slices.DeleteFunc(slices.Concat(c.setup(), c.later()), func(call Command) bool { return !inAmazonBin(call) })
	if len(calls) == 0 {
		return
	}
	c.applies(RulePath)
	if c.Image.Family == AmazonLinux || c.Image.Family == Windows || c.mayCreateAmazonBin() {
		return
	}
	_, installs := c.installer()
	severity, verdict, foreign := finding.Error, "does not exist", c.runsForeignCode()
	switch {
	case c.Image.Family == UnknownImage, !installs && (foreign || c.Image.Family == UsesApt):
		c.add(RulePath, finding.NotChecked, calls[0].Line(),
			"Nothing here creates %s, and whether the image or a script from elsewhere provides it is not known.", amazonBin)
		return
	case foreign || c.Image.Family == UsesApt:
		severity, verdict = finding.Warning, "probably does not exist"
	}
	dir := c.HelperDir()
	for _, call := range calls {
		f := c.add(RulePath, severity, call.Line(), "%s %s: %s comes without %s, and nothing in the template creates it.",
			call.Words[0], verdict, c.Image.Name, amazonBin)
		f.Fix = "Install aws-cfn-bootstrap in the user data, and call the helpers in the folder where that puts them."
		if dir != "" {
			f.rename(call.Words[0], dir+"/"+call.Program(), "")
		}
	}
}

func (c *checker) checkUnits() {
	for _, unit := range c.Units {
		service, start := Find(unit.Sections, "Service"), unit.Start()
		if !start.RunsCfnHup() {
			continue
		}
		c.applies(RuleUnit)
		kind, restart, remain := service.Get("type").Value, service.Get("restart"), service.Get("remainafterexit")
		switch {
		case kind.String() == "forking":
			c.add(RuleUnit, finding.Error, kind.Line(), "Under systemd cfn-hup does not fork, so a unit with Type=forking times out and is stopped.").
				rename(kind, "simple", "")
		case kind.String() == "oneshot" && (restart.Value.String() == "always" || restart.Value.String() == "on-success"):
			f := c.add(RuleUnit, finding.Error, restart.Value.Line(), "systemd refuses a oneshot unit with Restart=%s.", restart.Value)
			f.Fix, f.Repair = "Remove Restart.", []Change{{Span: restart.Lines}}
		}
		if start.Has("--no-daemon") && slices.Contains([]string{"yes", "true", "on", "1"}, remain.Value.String()) {
			f := c.add(RuleUnit, finding.Error, remain.Value.Line(), "cfn-hup makes one pass only: a timer does not start a unit that remains active.")
			f.Fix, f.Repair = "Remove RemainAfterExit.", []Change{{Span: remain.Lines}}
		}
	}
}

// The first 2.0 releases of aws-cfn-bootstrap that cope with a newer Python.
const (
	daemonOnPython38 = 28 // moved to python-daemon 2.2
	runsOnPython312  = 33 // gave up imp in 31, and SafeConfigParser in 33
)

var (
	pinnedRelease  = regexp.MustCompile(`aws-cfn-bootstrap-(?:py3-)?2\.0-(\d+)`)
	python2Release = regexp.MustCompile(`aws-cfn-bootstrap-(?:latest|1\.\d+-\d+)\.(?:tar\.gz|zip)`)
	otherPython    = regexp.MustCompile(`\b(?:(?:python|pip)3\.\d+|pyenv|conda|uv)\b`)
)

func (c *checker) checkRelease() {
	const upgrade = "Install aws-cfn-bootstrap-py3-latest.tar.gz."
	installer, installs := c.installer()
	if !installs || len(c.Confs) == 0 {
		return
	}
	c.applies(RuleRelease)
	script := installer.In.whole()
	// The archive may be downloaded first, and installed under another name.
	source := installer.Span
	for _, command := range c.Boot() {
		if !pinnedRelease.MatchString(source.String()) && strings.Contains(command.String(), "//") && pinnedRelease.MatchString(command.String()) {
			source = command.Span
		}
	}
	pin := pinnedRelease.FindStringSubmatch(source.String())
	if pin == nil {
		if python2Release.MatchString(source.String()) && strings.Contains(source.String(), "//") && strings.Contains(installer.Program(), "3") {
			c.add(RuleRelease, finding.Error, source.Line(), "%s is for Python 2, and %s installs it for Python 3.",
				python2Release.FindString(source.String()), installer.Program()).Fix = upgrade
		}
		return
	}
	switch release, _ := strconv.Atoi(pin[1]); {
	case release >= runsOnPython312:
	case c.Image.Python == 0 || otherPython.MatchString(script.String()):
		c.add(RuleRelease, finding.NotChecked, source.Line(), "The Python that runs aws-cfn-bootstrap 2.0-%d is not known.", release)
	case c.Image.Python >= 12:
		c.add(RuleRelease, finding.Error, source.Line(), "cfn-hup 2.0-%d cannot run on the Python 3.%d of %s; that takes 2.0-%d or later.",
			release, c.Image.Python, c.Image.Name, runsOnPython312).Fix = upgrade
	case c.Image.Python >= 8 && release < daemonOnPython38 && c.HasDaemon():
		c.add(RuleRelease, finding.Warning, source.Line(), "The daemon of cfn-hup 2.0-%d may crash as it starts on the Python 3.%d of %s; 2.0-%d mends that.",
			release, c.Image.Python, c.Image.Name, daemonOnPython38).Fix = upgrade + " Or run cfn-hup --no-daemon from a timer."
	}
}
