package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/inconshreveable/mousetrap"
	"github.com/spf13/cobra"

	"xfmount/internal/mount"
)

// Groups of commands in the help.
const (
	groupMount = "mount"
	groupFiles = "files"
	groupEdits = "edits"
	groupQuery = "query"
	groupSetup = "setup"
)

func (a *app) rootCommand() *cobra.Command {
	cobra.MousetrapHelpText = "" // a start from Explorer is how most people use it
	cobra.EnableCommandSorting = false
	var flags mountFlags
	root := &cobra.Command{
		Use:   "xfmount SOURCE...",
		Short: "Mount game archives as a folder, edit what is in them, get a mod back",
		Long: `xfmount shows Cyberpunk 2077 archives as an ordinary folder. Beside every resource
are its .json, .png and .glb siblings. Save over one, unmount, and the mod is packed.

A SOURCE is an .archive, a folder of archives, a game folder, the word "game", a Mod
Organizer 2 instance, a folder of loose resources, or a Frostbite game folder. Among
several, the first wins. Given only sources, as when you drop an archive on the program,
xfmount mounts them at a free place and opens the file manager.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.`,
		Example: `  xfmount demo
  xfmount MyMod.archive
  xfmount mount game X: --out MyMod.archive`,
		Version:           version(),
		Args:              sourcesOrNothing,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRun:  func(*cobra.Command, []string) { a.start() },
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, sources []string) error {
			if len(sources) == 0 {
				return cmd.Help()
			}
			return a.mountAndBrowse(cmd.Context(), sources, flags)
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SuggestionsMinimumDistance = 2
	cobra.AddTemplateFunc("plainSwitches", strings.NewReplacer("[=true|false]", strings.Repeat(" ", len("[=true|false]"))).Replace)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages", "FlagUsages | plainSwitches") + "\nOn Windows, mounts use " + mount.WinFspNotice + "\n")
	flags.register(root.Flags())
	root.Flags().VisitAll(hideFlag) // they are listed under "mount"
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "log only errors")
	root.PersistentFlags().BoolVarP(&a.verbose, "verbose", "v", false, "log more")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print results as JSON")

	addGroup(root, groupMount, "Mount:", a.mountCommand(), a.unmountCommand(), a.demoCommand())
	addGroup(root, groupFiles, "Work without a mount:", a.lsCommand(), a.catCommand(), a.extractCommand(), a.convertCommand(), a.packCommand(), a.mvCommand())
	addGroup(root, groupEdits, "Waiting edits and earlier versions:", a.statusCommand(), a.commitCommand(), a.discardCommand(), a.restoreCommand())
	addGroup(root, groupQuery, "Ask:", a.searchCommand(), a.refsCommand(), a.diffCommand(), a.conflictsCommand(), a.verifyCommand())
	addGroup(root, groupSetup, "Set up:", a.doctorCommand(), a.dataCommand(), a.shellCommand(), a.versionCommand())
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	return root
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = id
		root.AddCommand(cmd)
	}
}

// sourcesOrNothing tells a mistyped command from a source.
func sourcesOrNothing(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "game" || strings.ContainsAny(args[0], `./\`) {
		return nil
	}
	if _, err := os.Stat(args[0]); err == nil {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		for _, other := range cmd.Commands() { // a word that is known to mean a command beats one that is spelled alike
			if slices.Contains(other.SuggestFor, args[0]) {
				near[0] = other.Name()
			}
		}
		return fmt.Errorf("%q is neither a command nor a file; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("%q is neither a command nor a file", args[0])
}

// takes checks the number of arguments, and names what is missing. A limit of -1 means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			_, wanted, _ := strings.Cut(cmd.Use, " ")
			return fmt.Errorf("%s needs %s", cmd.Name(), wanted)
		case most >= 0 && len(args) == most+1 && cmd.Flag("out") != nil && !cmd.Flag("out").Changed:
			return fmt.Errorf("%s does not take %q; put -o before the output, and quotes around a path that has spaces", cmd.Name(), args[most])
		case most >= 0 && len(args) > most:
			return fmt.Errorf("%s does not take %q; put quotes around a path that has spaces", cmd.Name(), args[most])
		}
		return nil
	}
}

// holdWindow keeps a console that Explorer opened from closing before it has been read.
func holdWindow(out io.Writer) {
	if !mousetrap.StartedByExplorer() {
		return
	}
	fmt.Fprint(out, "\nPress Enter to close this window.")
	_, _ = fmt.Scanln() // whatever is typed, or nothing, closes it
}
