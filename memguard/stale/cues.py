"""Words that tell how a sentence stands to a name, in the languages in which notes are written.

They are plain substrings of lower-case text, in which every word has a space on each side. A
leading space ties a cue to the start of a word, a trailing one to its end.
"""

import re


def _cues(text: str) -> tuple[str, ...]:
    return tuple(cue.replace("_", " ") for cue in text.split())


# The thing is no more.
GONE = _cues(
    """
    _remov _delet _dropped_ _renam _moved_ _relocated_ _replaced_ _replaces_ _supersed _retire
    _obsolete _deprecat _no_longer_ _gone_ _not_exist _doesn_t_exist _nonexistent_ _former
    _previously_ _used_to_be_ _used_to_live _used_to_have_ _used_to_keep_ _legacy_ _old_ _killed_
    _purged_ _eliminat _discarded_ _abandoned_ _reverted_ _merged_into_ _folded_into_ _split_into_
    _consolidated_ _migrated_from_ _ripped_ _archived_ _defunct_ _decommission _originally_
    _inlined_ _absorbed_ _scrapped_ _git_mv_ _git_rm_ _reorgani _restructured_ 并入 併入 删 刪
    移除 废弃 廢棄 废除 廢除 弃用 棄用 改名 更名 重命名 重新命名 迁移 遷移 迁至 迁到 移至 移到
    搬到 不再 不存在 旧 舊 取代 替换 替換 下线 退役 原来 原本 原先 曾经 合并 合併 拆分 拆成 去掉
    清理 削除 廃止 撤去 以前 リネーム 移動 統合 삭제 제거 폐기 폐지 기존 이전 예전 _구_ 대체 이동
    통합 더_이상 _удал _видал _убра _прибра _переимен _переймен _перенес _перемещ _замен _замін
    _устарел _застаріл _стар _бывш _колишн _раньше_ _ранее_ _раніше_ _больше_не _більше_не _выпил
    _викину _снес _borrad _renombr _antigu _antig _reemplaz _ya_no_ _movid _substitu _rimoss
    _rinomin _vecchi _supprim _renomm _ancien _entfernt _gelöscht _umbenannt _ersetzt _früher
    _usuni _zastąpi _dawn _smazán _odstraněn _přejmenov _silin _kaldırıl _eski_ _xóa_ _xoá_ _cũ_
    _đổi_tên_
    """
)
# Right before a name: the sentence is not about a thing that is there.
DENIED = _cues(
    """
    _no_ _not_ _never_ _without_ _instead_of_ _rather_than_ _was_ _ex_ _never_create_ _not_create_
    _t_create_ _not_ship_ _not_add_ _t_add_ _never_add_ _recreate_ _reintroduce_ _re_add_
    _restore_ _there_is_no_ _нет_ _немає_ _вместо_ _замість_ _не_ 没有 沒有 不要 而非 不是 原
    _removal_of_ _deletion_of_ _rename_of_ _relocation_of_
    """
)
# The sentence tells a story.
PAST = _cues(
    """
    _was_ _were_ _had_ _did_ _ran_ _left_ _added_ _created_ _extracted_ _wrote_ _checked_
    _verified_ _reviewed_ _confirmed_ _found_ _hit_ _said_ _became_ _broke_ _caused_ _failed_
    _fixed_ _shipped_ _landed_ _used_to_ _temporar _one_off_ _one_shot_ _incident_ _earlier_
    _initially_ _once_ _at_the_time_ _back_then_ _approved_ _introduced_ _implemented_ _updated_
    _changed_ _touched_ _історія_ _история_ _history_ _flagged_ _first_seen_ _wiped_ _repeated_
    _reported_ _discovered_ _noticed_ _committed_ _turned_out_ _happened_ _rewrote_ 曾 之前 当时
    當時 临时 臨時 已完成 新增 修复 修復 でした ました 追加 당시 었 았 했 추가 수정 _был _бул
    _добавл _додан _foi_ _foram_ _fue_ _fueron_ _wurde _a_été_ _ont_été_ _criado _creado _corrigid
    _corregid _lived_
    """
)
# The sentence says how things are, or what to do.
PRESENT = _cues(
    """
    _is_ _are_ _lives_ _live_in_ _holds_ _contains_ _defines_ _handles_ _owns_ _keeps_ _use_
    _uses_ _run_ _runs_ _see_ _read_ _edit_ _call_ _calls_ _must_ _always_ _still_ _now_
    _currently_ 位于 位於 目前 当前 當前 现在 現在 참조 현재 _находится _лежит _сейчас_ _зараз_
    """
)
# In a note's name or description: it is the log of a piece of work.
FINISHED = _cues(
    """
    _done_ _completed_ _closed_ _approved_ _resolved_ _shipped_ _merged_ _reviewed_ _phases_
    _postmortem_ _post_mortem_ _retrospective_ _session_ _audit_ _changelog_ _history_ 完成 完了
    완료 _сделано _зроблено _заверш
    """
)
# With a date, in a note's title: it tells how things stood on that day.
REPORT = _cues(
    """
    _session_ _review_ _audit_ _report_ _handoff_ _log_ _snapshot_ _sessão_ _sessao_ _sesión_
    _sesion_ _auditoria_ _relatório_ _relatorio_ _informe_ _сессия_ _отчет_ _отчёт_ _ревью_
    会话 审查 报告 報告 レビュー 세션 리뷰
    """
)
# Above a list: it holds what a piece of work touched.
WORK_DONE = _cues(
    """
    _files_reviewed_ _files_modified_ _files_changed_ _files_touched_ _reviewed_files_
    _modified_files_ _changed_files_ _this_session_ _what_was_done_ _changes_made_ _nesta_sessão_
    _nesta_sessao_ _esta_sesión_ _que_foi_feito_ _arquivos_modificados_ _archivos_modificados_
    _fichiers_modifiés_ _geänderte_dateien_ _что_сделано_ _изменённые_файлы_ _измененные_файлы_
    本次会话 本次修改 変更ファイル _변경_파일_ _수정_파일_
    """
)
# In a commit's subject: the file only left git.
UNTRACKED = _cues(
    """
    _untrack _stop_tracking_ _from_git_ _from_tracking_ _from_version_control_ _leaked_
    _accidental _mistakenly_ 取消跟踪 取消追蹤 추적
    """
)
# It only shows what such a name looks like.
EXAMPLE = _cues(
    """
    _e_g_ _example _such_as_ _for_instance_ _like_ 例如 比如 示例 範例 例え _예_ 예시 _например
    _наприклад _ejemplo _exemplo _exemple _beispiel _esempio
    """
)
# It is a plan, a product of a run, or somebody else's.
NOT_HERE = _cues(
    """
    _would_ _will_ _planned_ _plan_ _todo_ _future_ _propos _create_ _not_yet_ _upstream_ _repo_
    _repository_ _repos_ _branch_ _worktree_ _server_ _host_ _container_ _generated_ _generates_
    _output_ _writes_ _gitignor _untracked_ _local_ _locally_ _runtime_ _if_ 计划 計畫 計劃 待
    仓库 分支 生成 예정
    """
)
# As a banner or heading: all that follows is a record of the past.
RECORD = _cues(
    """
    _superseded_ _deprecated_ _obsolete_ _outdated_ _retired_ _archived_ _discarded_ _abandoned_
    _historical_ _history_only_ _no_longer_appl _no_longer_relevant_ _no_longer_current_ 已废弃
    已廢棄 已过时 已過時 已作废 已作廢 已归档 已歸檔 已退役 已被取代 廃止済 폐기됨 폐기된 _устарел
    _застаріл
    """
)


def spaced(text: str) -> str:
    """The form in which cues are looked for."""
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "


def has(cues: tuple[str, ...], words: str) -> bool:
    return any(cue in words for cue in cues)
