//! The sentence for each reason, note, warning and shortfall. No other code makes or reads one.

use std::borrow::Cow;

use crate::program::SANDBOX_ADVICE;
use crate::results::{
    CaseResult, DoubtedKey, Explanation, ForeignTask, Helper, HelperRole, Note, Reason, Shortfall,
    Standing, Taken, TimeLimitSource, Warning,
};
use crate::text::{plural, show_duration, show_number};

const NAME_A_SOLUTION: &str = "name a solution with -s, or a problem with --problem";

pub fn message(result: &CaseResult) -> Option<String> {
    result.explanation.as_deref().map(explanation)
}

/// For a format that has no other place to say what a verdict means.
pub fn message_or_meaning(result: &CaseResult) -> Cow<'static, str> {
    message(result).map_or(result.verdict.meaning().into(), Cow::Owned)
}

fn explanation(explanation: &Explanation) -> String {
    let mut text = explanation.reason.as_ref().map(reason).unwrap_or_default();
    for one in &explanation.notes {
        text += match one {
            _ if text.is_empty() => "",
            Note::At(_) => " ",
            _ => "; ",
        };
        text += &note(one);
    }
    text
}

#[expect(clippy::too_many_lines, reason = "it is a table, with one row for each reason")]
fn reason(reason: &Reason) -> String {
    use Reason::*;
    match reason {
        Mismatch(text) | HelperMessage(text) | Stored(text) => text.clone(),
        RejectedBy(helper) => format!("rejected by the {}", role(*helper)),
        PartialScore { score, full } => {
            format!("scored {} of {}", show_number(*score), show_number(*full))
        }
        NoOutputFile { name } => format!("it did not write the file {name}"),

        CpuTime { used, limit, was_stopped } => format!(
            "CPU time: {} {}, and the limit is {}",
            if *was_stopped { "stopped after" } else { "used" },
            show_duration(*used),
            show_duration(*limit)
        ),
        WallTime { limit, cpu } => format!(
            "wall time: still running after {}, having used {} of CPU",
            show_duration(*limit),
            show_duration(*cpu)
        ),
        Memory { used, limit } => format!("used {used}, and the limit is {limit}"),
        OutOfMemory { limit, line } => {
            format!("ran out of memory under the limit of {limit}: {line}")
        }
        TooMuchOutput { limit } => format!("wrote more than {limit}"),
        FileTooLarge { limit } => format!("wrote a file larger than {limit}"),
        WroteTooMuch(ending) => ending.to_string(),
        Crash { ending, last_line } => format!("{ending}{}", quoting(last_line)),
        NotPrepared { name: Some(name), cause } => format!("{name}: {cause}"),
        NotPrepared { name: None, cause } | BadCase { cause } | NotSaved { cause } => cause.clone(),

        NoAnswer { nearest_files } if nearest_files.is_empty() => {
            "there is no answer to check against; add one, or see `gavel record`".to_owned()
        }
        NoAnswer { nearest_files } => format!(
            "there is no answer to check against; the nearest files are {} \
             (see --layout, or `gavel record`)",
            nearest_files.join(", ")
        ),
        OwnOutput { answer, solution } => format!(
            "{answer} is no answer: the source of {solution} names it, so it may be that \
             program's own output; save the right answer under another name, such as with \
             `expected` or `ans` for `out`"
        ),

        Interrupted => "interrupted".to_owned(),
        FailFast => "an earlier case failed (--fail-fast)".to_owned(),
        FilingDecided => "its filing is already decided (--all-cases runs every case)".to_owned(),
        ValidatorMissing => "a validator that might refuse it was skipped".to_owned(),
        GroupLost { group } => format!("group {group} is already lost"),
        RequiredGroupLost { group } => format!("needs group {group}, which is lost"),

        Failed { file, cause } => format!("{file}: {cause}"),
        NoTimeLimit => "the package states no time limit, and no accepted submission passed a \
                        case to derive one from; pass -t"
            .to_owned(),
        NoBuiltInFits { file, complaints } => format!(
            "{file}: it fits no built-in problem; {NAME_A_SOLUTION} ({})",
            complaints.join("; ")
        ),
        SeveralBuiltInsFit { file } => {
            format!("{file}: it fits more than one built-in problem; {NAME_A_SOLUTION}")
        }
        BuiltInPanicked { file } => {
            format!("{file}: the built-in solver panicked; please report this")
        }
        InvalidInput { file, validator, ending, last_line } => {
            format!(
                "{file}: refused by the validator, which {ending}{} ({validator})",
                quoting(last_line)
            )
        }
        OutsideFormat { file, cause } => format!("{file}: does not fit the format: {cause}"),
        InvalidAnswer { file, why } => {
            format!("{file} is not a valid answer: {}", explanation(why))
        }
        WronglyAccepted { file, by } => {
            format!("{file} is filed as invalid, but no {} refuses it", role(*by))
        }
        WronglyRejected { file, why } => {
            format!("{file} is filed as a valid output, but is rejected: {}", explanation(why))
        }
        TooManyPasses { most } => {
            format!("the checker asks for more than the {most} passes of `validation_passes`")
        }
        RejectedWithNextPass => {
            "the checker rejected the output, and still wrote nextpass.in".to_owned()
        }
        HelperNotPrepared { helper, cause, first_error } => {
            format!("{}: {cause}{}", the(helper), quoting(first_error))
        }
        HelperNotStarted { helper, cause } => format!("{}: {cause}", the(helper)),
        HelperCrashed { helper, ending, last_line } => {
            format!("{} {ending}{}", the(helper), quoting(last_line))
        }
        BadReply { helper, cause } => format!("{} {cause}", the(helper)),
        ReferenceFailed { file, name, verdict, why } => {
            format!("{file}: the reference {name} got {verdict}: {}", explanation(why))
        }
        InteractorHung { name } => {
            format!("the interactor {name} hung while the solution waited for it")
        }
        InteractorTooSlow { cpu } => format!(
            "the interactor took {} of the solution's wall time; raise the time limit",
            show_duration(*cpu)
        ),
        SmallPipes => "the pipes could not be made to hold 1 MiB, and the solution got stuck \
                       writing; lower -j, or raise fs.pipe-max-size and fs.pipe-user-pages-soft"
            .to_owned(),
        ScoreMissing => {
            "the case has no highest score, so the checker must write score.txt".to_owned()
        }
        ScoreAboveWorth { score, worth } => format!(
            "the checker gave {score} points to a case that is worth {}",
            show_number(*worth)
        ),
        ScoreOutOfRange { score, highest } => format!(
            "the checker gave the score {score}, which is outside 0 to {}; say what it means \
             with --score-unit share, points or percent",
            show_number(*highest)
        ),
        Shortage { shortage, verdict, why } => {
            let why = (!why.is_empty()).then(|| explanation(why));
            format!("{shortage}; so this {verdict} may not be the solution's{}", quoting(&why))
        }
    }
}

fn note(note: &Note) -> Cow<'static, str> {
    let close = |what, used, limit| format!("close to the {what} limit: {used} of {limit}").into();
    match note {
        Note::CloseToTimeLimit { used, limit } => {
            close("time", show_duration(*used), show_duration(*limit))
        }
        Note::CloseToWallLimit { used, limit } => {
            close("wall time", show_duration(*used), show_duration(*limit))
        }
        Note::CloseToMemoryLimit { used, limit } => {
            close("memory", used.to_string(), limit.to_string())
        }
        Note::FirstRunStalled => {
            "a first run was still waiting at the wall time limit, and was repeated".into()
        }
        Note::NotDeterministic => {
            "a second run passed, so the solution is not deterministic".into()
        }
        Note::Deadlock => "both sides were waiting to read, so flush the output after each line, \
 in the solution and in the interactor"
            .into(),
        Note::StackOverflow => "this looks like a stack overflow".into(),
        Note::EndlessRecursion => "this looks like a stack overflow from endless recursion".into(),
        Note::BadMemoryAccess => {
            "look for a bad index or pointer, or a stack overflow (--debug finds the line)".into()
        }
        Note::LooksRefused => SANDBOX_ADVICE.trim_start_matches("; ").into(),
        Note::Prompt(prompt) => format!(
            "the right answer is there, after a prompt such as `{prompt}`; print only the answer"
        )
        .into(),
        Note::UsesFiles { input, output } => {
            let [input, output] = [input, output].map(|name| name.as_deref().unwrap_or("-"));
            format!("it seems to use files; if the problem does, pass --file-io {input} {output}")
                .into()
        }
        Note::SubCase { number, count, passes_alone: false } => format!("sub-case {number} of {count}, which also fails alone, is shown").into(),
Note::SubCase { number, count, passes_alone: true } => format!("sub-case {number} of {count} is shown; it passes alone, so state is probably left over from an earlier sub-case").into(),
Note::At(place) => format!("(at {place})").into(),
    }
}

fn quoting(line: &Option<String>) -> String {
    line.as_ref().map(|line| format!(": {line}")).unwrap_or_default()
}

fn the(helper: &Helper) -> String {
    format!("the {} {}", role(helper.role), helper.name)
}

fn role(role: HelperRole) -> &'static str {
    match role {
        HelperRole::Checker => "checker",
        HelperRole::Interactor => "interactor",
        HelperRole::Validator => "validator",
        HelperRole::Reference => "reference",
        HelperRole::Generator => "generator",
        HelperRole::Grader => "grader",
    }
}

#[expect(clippy::too_many_lines, reason = "it is a table, with one row for each warning")]
pub fn warning(warning: &Warning) -> String {
    use Warning::*;
    match warning {
        StrayFile { file } => format!(
            "{file} is not part of any case, so it was not judged; rename it, or see --layout"
        ),
        AnswerWithoutInput { file } => format!("{file} has no input, so it was not judged"),
        AnswerPreferred { file, ignored } => {
            format!("{file} is the answer, so {} beside it is ignored", ignored.join(" and "))
        }
        OtherPlaceLeftOut { count, example, used } => format!(
            "left out {} such as {example}, because the cases in {used} come first; name both \
             folders to judge them all",
            plural(*count, "case")
        ),
        NotAStudent { file } => {
            format!("{file} was not taken for a student's work, so it was not marked")
        }
        SharedId { rows: [one, other] } => format!(
            "{one} and {other} have the same ID; if they are one student's, put them into one folder"
        ),
        OldPage { file } => format!(
            "{file} is from an earlier run, and may show old marks or cases that are now hidden"
        ),
        StrayPackageFile { file } => {
            format!("{file} is not a test case of the package, so it was not judged")
        }
        CaseOutsideGroups { file } => {
            format!("{file} is in neither sample nor secret, so it was not judged")
        }
        UnknownPackageKey { file, key } => format!("{file}: unknown key `{key}`"),
        UnusedValidator { file } => {
            format!("{file} is not used, because problem.yaml does not say `validation: custom`")
        }
        CompiledSubmission { file } => {
            format!("{file} is a compiled program, so it was not judged")
        }
        UnknownSubmissionFolder { file } => {
            format!("{file} is not the name of a verdict, so its submissions were not judged")
        }
        OtherTestSet { place } => {
            format!("{place}: only the main test set is judged, not this one")
        }
        HelperTests { place } => {
            format!("{place}: a validator's or checker's own tests are not run")
        }
        UnknownSolutionTag { place, tag } => {
            format!("{place}: a solution tagged `{tag}` is not judged")
        }
        UnknownExtraTag { place, tag } => format!("{place}: the extra tag `{tag}` is not checked"),
        SubmissionSkipped { name, cause } => format!("{name} was skipped: {cause}"),
        PassNearLimit { run, limit, margin } => format!(
            "{} breaks the safety margin: {margin} × its run of {} is over the time limit of {}",
            run.solution,
            show_duration(run.time),
            show_duration(*limit)
        ),
        TleNearLimit { run, limit, margin } => format!(
            "{} breaks the safety margin: its longest run of {} is under {margin} × the \
             time limit of {}",
            run.solution,
            show_duration(run.time),
            show_duration(*limit)
        ),
        ValidatorSkipped { name, cause } => format!("the validator {name} was skipped: {cause}"),
        NoInputValidator { package } => {
            format!("{package} has no input validator, so its inputs were not checked")
        }
        NoAcceptedSubmission { package } => {
            format!("{package} has no accepted submission, so nothing shows that it can be solved")
        }
        AcceptedBelowFullScore { name, score } => {
            format!("{name} is filed as accepted, but scores {score}")
        }
        NoSuchValidator { file, name } => {
            format!("{file}: no validator is called `{name}`, so its arguments are not used")
        }
        AnswersAreNotOutputs { example, count } => format!(
            "the checker rejects {} as an output, such as {example}",
            plural(*count, "answer")
        ),
        ProgramOnServer { file, key } => format!(
            "{file}: `{key}` names a program on a DOMjudge server, so it is not used; pass \
             it as --checker or --interactor, or pass a tolerance"
        ),
        UnreadableGenerators { cause } => {
            format!("{cause}; so cases that were not generated go unnoticed")
        }
        UnfiledSubmission { file } => {
            format!("{file} is in no folder of a verdict, so it was not judged")
        }
        GlobMatchesNothing { file, glob } => format!("{file}: `{glob}` matches nothing"),
        LooseCases { count, example } => format!(
            "left out {} in no package, such as {example}; name a solution to judge them",
            plural(*count, "case")
        ),
        ForeignTask(task) => foreign_task(task),
        NothingFailedLastTime => {
            "nothing failed here last time, so every case was judged".to_owned()
        }
        UnsetVariable { name } => {
            format!("--env {name} passes nothing, as {name} is not set; write --env {name}=VALUE")
        }
        Stored(text) => text.clone(),
    }
}

pub fn doubted_key(DoubtedKey { case, agreeing, students }: &DoubtedKey) -> String {
    format!("check the answer of {case}: {agreeing} of {students} students give the same other one")
}

pub fn taken(Taken { folder, named_after, left_out, example }: &Taken) -> String {
    let cases = match (named_after, &**folder) {
        (Some(solution), ".") => format!("the cases of {solution}"),
        (Some(solution), _) => format!("the cases of {solution} in {folder}"),
        (None, _) => format!("the cases in {folder}"),
    };
    match example {
        None => format!("took {cases}"),
        Some(example) => format!(
            "took {cases}, and left out {} of other problems, such as {example}",
            plural(*left_out, "case")
        ),
    }
}

fn foreign_task(task: &ForeignTask) -> String {
    let ForeignTask { format, file, flags, unusable_checker } = task;
    let mut text = format!(
        "{file} describes a {format} task, whose limits, subtasks and checker gavel does not read"
    );
    if !flags.is_empty() {
        text += &format!("; judge its cases with {}", shell_words::join(flags));
    }
    if let Some(checker) = unusable_checker {
        text += &format!("; {checker} needs a wrapper to serve as --checker");
    }
    text
}

/// How a submission is not what it was filed as, if it is not.
pub fn shortfall(standing: &Standing) -> Option<String> {
    let how = match standing.shortfall.as_ref()? {
        Shortfall::Forbidden { verdict, case } => format!("got {verdict} on {case}"),
        Shortfall::NoneRequired { verdicts, scope } => {
            let codes = Vec::from_iter(verdicts.iter().map(|verdict| verdict.code()));
            let scope = scope.as_ref().map(|scope| format!(" of {scope}")).unwrap_or_default();
            format!("no case{scope} got {}", codes.join(" or "))
        }
        Shortfall::Score { score, range: (least, most), group } => {
            let group = group.as_ref().map(|group| format!(" in {group}")).unwrap_or_default();
            let upper =
                if least == most { String::new() } else { format!(" to {}", show_number(*most)) };
            format!(
                "it scored {}{group}, and not {}{upper}",
                show_number(*score),
                show_number(*least)
            )
        }
        Shortfall::FirstFailure { verdict, case } => {
            format!("its first failure is {verdict} on {case}")
        }
        Shortfall::NoMessage(text) => format!("the checker never said `{text}`"),
        Shortfall::GradedAs(verdict) => format!("its groups give it {verdict}"),
        Shortfall::RejectedByGroups => "the groups reject it".to_owned(),
        Shortfall::FullScore => "it has the full score".to_owned(),
    };
    Some(format!("filed under {}, but {how}", standing.expected.as_ref()?.label))
}

pub fn time_limit_source(source: &TimeLimitSource) -> String {
    match source {
        TimeLimitSource::Named(name) => name.clone(),
        TimeLimitSource::Undetermined => "package".to_owned(),
        TimeLimitSource::Derived { multiplier, slowest } => format!(
            "{} × the slowest run of {}, rounded up",
            show_number(*multiplier),
            show_duration(*slowest)
        ),
    }
}
